package golang

import (
	binding "github.com/tree-sitter/tree-sitter-go/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.Language(),
	Roles: map[syntax.Role]string{
		syntax.Function:    "function_declaration method_declaration func_literal",
		syntax.Class:       "type_spec",
		syntax.Block:       "block",
		syntax.If:          "if_statement",
		syntax.Loop:        "for_statement",
		syntax.Return:      "return_statement",
		syntax.Declaration: "var_declaration const_declaration type_declaration",
		syntax.Declarator:  "var_spec const_spec",
		syntax.Assignment:  "assignment_statement short_var_declaration",
		syntax.Import:      "import_declaration package_clause",
		syntax.Call:        "call_expression",
		syntax.Binary:      "binary_expression",
		syntax.Unary:       "unary_expression",
		syntax.Update:      "inc_statement dec_statement",
		syntax.Identifier:  "identifier field_identifier package_identifier",
		syntax.Number:      "int_literal float_literal imaginary_literal",
		syntax.String:      "interpreted_string_literal raw_string_literal",
		syntax.Character:   "rune_literal",
		syntax.Comment:     "comment",
		syntax.Boolean:     "true false",
		syntax.Null:        "nil",
		syntax.Index:       "index_expression",
		syntax.Slice:       "slice_expression",
		syntax.Member:      "selector_expression",
		syntax.Group:       "parenthesized_expression",
		syntax.List:        "literal_value",
		syntax.Cast:        "type_conversion_expression",
		syntax.Type:        "type_identifier slice_type array_type map_type pointer_type qualified_type generic_type",
		syntax.Parameters:  "parameter_list",
		syntax.Break:       "break_statement",
		syntax.Continue:    "continue_statement",
	},
	Fields:    map[string]string{"for_statement": "condition"},
	Sequences: "expression_case type_case default_case communication_case",
	BlockBinders: "short_var_declaration.left range_clause.left var_spec.name const_spec.name " +
		"parameter_declaration.name variadic_parameter_declaration.name",
	Patterns: "expression_list",
	Labels:   "field_declaration method_elem import_spec package_clause qualified_type",
}
