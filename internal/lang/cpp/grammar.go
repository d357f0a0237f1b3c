package cpp

import (
	binding "github.com/tree-sitter/tree-sitter-cpp/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.Language(),
	Roles: map[syntax.Role]string{
		syntax.Function:    "function_definition lambda_expression",
		syntax.Class:       "struct_specifier union_specifier class_specifier",
		syntax.Block:       "compound_statement declaration_list field_declaration_list",
		syntax.If:          "if_statement",
		syntax.Loop:        "for_statement while_statement do_statement for_range_loop",
		syntax.Return:      "return_statement",
		syntax.Declaration: "declaration field_declaration type_definition",
		syntax.Declarator:  "init_declarator",
		syntax.Assignment:  "assignment_expression",
		syntax.Import:      "preproc_include using_declaration",
		syntax.Call:        "call_expression",
		syntax.Binary:      "binary_expression",
		syntax.Unary:       "unary_expression pointer_expression",
		syntax.Update:      "update_expression",
		syntax.Identifier:  "identifier field_identifier namespace_identifier this",
		syntax.Number:      "number_literal",
		syntax.String:      "string_literal system_lib_string raw_string_literal",
		syntax.Character:   "char_literal",
		syntax.Comment:     "comment",
		syntax.Boolean:     "true false",
		syntax.Null:        "null",
		syntax.Ternary:     "conditional_expression",
		syntax.Index:       "subscript_expression",
		syntax.Member:      "field_expression qualified_identifier",
		syntax.Group:       "parenthesized_expression condition_clause",
		syntax.List:        "initializer_list",
		syntax.Cast:        "cast_expression",
		syntax.Type:        "primitive_type sized_type_specifier type_identifier template_type placeholder_type_specifier",
		syntax.Parameters:  "parameter_list",
		syntax.Break:       "break_statement",
		syntax.Continue:    "continue_statement",
		syntax.Throw:       "throw_statement",
	},
	Fields:    map[string]string{"reference_declarator": "declarator"},
	Sequences: "case_statement preproc_if preproc_ifdef preproc_else preproc_elif",
	Clauses:   "access_specifier",
	BlockBinders: "declaration.declarator field_declaration.declarator parameter_declaration.declarator " +
		"optional_parameter_declaration.declarator for_range_loop.declarator",
	FunctionBinders: "preproc_def.name",
	Patterns: "init_declarator.declarator array_declarator.declarator pointer_declarator.declarator " +
		"reference_declarator structured_binding_declarator",
	Labels: "function_declarator field_designator field_initializer qualified_identifier template_function using_declaration " +
		"namespace_definition preproc_function_def preproc_params preproc_ifdef.name",
}
