package java

import (
	binding "github.com/tree-sitter/tree-sitter-java/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.Language(),
	Roles: map[syntax.Role]string{
		syntax.Function:    "method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
		syntax.Class:       "class_declaration interface_declaration enum_declaration record_declaration",
		syntax.Block:       "block constructor_body class_body interface_body",
		syntax.If:          "if_statement",
		syntax.Loop:        "for_statement enhanced_for_statement while_statement do_statement",
		syntax.Return:      "return_statement",
		syntax.Declaration: "local_variable_declaration field_declaration constant_declaration",
		syntax.Declarator:  "variable_declarator",
		syntax.Assignment:  "assignment_expression",
		syntax.Import:      "import_declaration package_declaration",
		syntax.Call:        "method_invocation object_creation_expression",
		syntax.Binary:      "binary_expression",
		syntax.Unary:       "unary_expression",
		syntax.Update:      "update_expression",
		syntax.Identifier:  "identifier this",
		syntax.Number:      "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal decimal_floating_point_literal hex_floating_point_literal",
		syntax.String:      "string_literal",
		syntax.Character:   "character_literal",
		syntax.Comment:     "line_comment block_comment",
		syntax.Boolean:     "true false",
		syntax.Null:        "null_literal",
		syntax.Ternary:     "ternary_expression",
		syntax.Index:       "array_access",
		syntax.Member:      "field_access method_reference",
		syntax.Group:       "parenthesized_expression",
		syntax.List:        "array_initializer",
		syntax.Cast:        "cast_expression",
		syntax.Type:        "integral_type floating_point_type boolean_type void_type type_identifier generic_type array_type scoped_type_identifier",
		syntax.Parameters:  "formal_parameters inferred_parameters",
		syntax.Break:       "break_statement",
		syntax.Continue:    "continue_statement",
		syntax.Throw:       "throw_statement",
	},
	Sequences: "switch_block_statement_group enum_body_declarations",
	Clauses:   "switch_label",
	BlockBinders: "local_variable_declaration.declarator field_declaration.declarator formal_parameter.name spread_parameter " +
		"enhanced_for_statement.name inferred_parameters lambda_expression.parameters resource.name",
	Patterns: "variable_declarator.name",
	Labels:   "scoped_identifier marker_annotation annotation.name labeled_statement break_statement continue_statement enum_constant.name",
}
