package php

import (
	binding "github.com/tree-sitter/tree-sitter-php/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.LanguagePHP(),
	Roles: map[syntax.Role]string{
		syntax.Function:    "function_definition method_declaration anonymous_function arrow_function",
		syntax.Class:       "class_declaration interface_declaration trait_declaration enum_declaration",
		syntax.Block:       "compound_statement colon_block declaration_list",
		syntax.If:          "if_statement else_if_clause",
		syntax.Loop:        "for_statement foreach_statement while_statement do_statement",
		syntax.Return:      "return_statement",
		syntax.Declaration: "property_declaration const_declaration global_declaration function_static_declaration",
		syntax.Assignment:  "assignment_expression augmented_assignment_expression reference_assignment_expression",
		syntax.Import:      "namespace_use_declaration require_expression require_once_expression include_expression include_once_expression",
		syntax.Call:        "function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression exit_statement",
		syntax.Binary:      "binary_expression",
		syntax.Unary:       "unary_op_expression",
		syntax.Update:      "update_expression",
		syntax.Identifier:  "variable_name name",
		syntax.Number:      "integer float",
		syntax.String:      "string encapsed_string heredoc nowdoc",
		syntax.Comment:     "comment",
		syntax.Boolean:     "boolean",
		syntax.Null:        "null",
		syntax.Ternary:     "conditional_expression",
		syntax.Index:       "subscript_expression",
		syntax.Member:      "member_access_expression nullsafe_member_access_expression class_constant_access_expression scoped_property_access_expression",
		syntax.Group:       "parenthesized_expression",
		syntax.List:        "array_creation_expression",
		syntax.Cast:        "cast_expression",
		syntax.Type:        "primitive_type named_type optional_type cast_type",
		syntax.Parameters:  "formal_parameters",
		syntax.Break:       "break_statement",
		syntax.Continue:    "continue_statement",
		syntax.Throw:       "throw_expression",
	},
	Fields:    map[string]string{"foreach_statement": "collection item", "qualified_name": "name"},
	Sequences: "case_statement default_statement",
	Clauses:   "php_tag text text_interpolation",
	FunctionBinders: "simple_parameter.name variadic_parameter.name property_promotion_parameter.name foreach_statement.item " +
		"global_declaration static_variable_declaration.name anonymous_function_use_clause",
	// fscanf and its like bind the variables that they are passed.
	Assigners: "assignment_expression.left augmented_assignment_expression.left arguments/argument.",
	Patterns:  "list_literal pair by_ref",
	Labels:    "argument.name named_type qualified_name namespace_name namespace_use_clause property_element.name const_element",
	Closed:    "function_definition method_declaration anonymous_function",
}
