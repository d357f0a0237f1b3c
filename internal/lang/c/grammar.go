package c

import (
	binding "github.com/tree-sitter/tree-sitter-c/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.Language(),
	Roles: map[syntax.Role]string{
		syntax.Function:    "function_definition",
		syntax.Class:       "struct_specifier union_specifier",
		syntax.Block:       "compound_statement",
		syntax.If:          "if_statement",
		syntax.Loop:        "for_statement while_statement do_statement",
		syntax.Return:      "return_statement",
		syntax.Declaration: "declaration field_declaration type_definition",
		syntax.Declarator:  "init_declarator",
		syntax.Assignment:  "assignment_expression",
		syntax.Import:      "preproc_include",
		syntax.Call:        "call_expression",
		syntax.Binary:      "binary_expression",
		syntax.Unary:       "unary_expression pointer_expression",
		syntax.Update:      "update_expression",
		syntax.Identifier:  "identifier field_identifier",
		syntax.Number:      "number_literal",
		syntax.String:      "string_literal system_lib_string",
		syntax.Character:   "char_literal",
		syntax.Comment:     "comment",
		syntax.Boolean:     "true false",
		syntax.Null:        "null",
		syntax.Ternary:     "conditional_expression",
		syntax.Index:       "subscript_expression",
		syntax.Member:      "field_expression",
		syntax.Group:       "parenthesized_expression",
		syntax.List:        "initializer_list",
		syntax.Cast:        "cast_expression",
		syntax.Type:        "primitive_type sized_type_specifier type_identifier",
		syntax.Parameters:  "parameter_list",
		syntax.Break:       "break_statement",
		syntax.Continue:    "continue_statement",
	},
	Sequences:       "case_statement preproc_if preproc_ifdef preproc_else preproc_elif",
	BlockBinders:    "declaration.declarator parameter_declaration.declarator",
	FunctionBinders: "preproc_def.name",
	Patterns:        "init_declarator.declarator array_declarator.declarator pointer_declarator.declarator",
	Labels:          "function_declarator field_declaration field_designator preproc_function_def preproc_params preproc_ifdef.name",
}
