package python

import (
	binding "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.Language(),
	Roles: map[syntax.Role]string{
		syntax.Function:      "function_definition lambda",
		syntax.Class:         "class_definition",
		syntax.Block:         "block",
		syntax.If:            "if_statement elif_clause if_clause",
		syntax.Loop:          "for_statement while_statement",
		syntax.Return:        "return_statement",
		syntax.Assignment:    "assignment augmented_assignment named_expression",
		syntax.Import:        "import_statement import_from_statement future_import_statement",
		syntax.Call:          "call",
		syntax.Binary:        "binary_operator boolean_operator comparison_operator",
		syntax.Unary:         "unary_operator not_operator",
		syntax.Identifier:    "identifier",
		syntax.Number:        "integer float",
		syntax.String:        "string",
		syntax.Comment:       "comment line_continuation",
		syntax.Boolean:       "true false",
		syntax.Null:          "none",
		syntax.Ternary:       "conditional_expression",
		syntax.Index:         "subscript",
		syntax.Slice:         "slice",
		syntax.Member:        "attribute",
		syntax.Group:         "parenthesized_expression",
		syntax.List:          "list tuple set dictionary expression_list",
		syntax.Comprehension: "list_comprehension set_comprehension dictionary_comprehension generator_expression",
		syntax.Type:          "type",
		syntax.Parameters:    "parameters lambda_parameters",
		syntax.Break:         "break_statement",
		syntax.Continue:      "continue_statement",
		syntax.Throw:         "raise_statement",
	},
	Fields:          map[string]string{"conditional_expression": "consequence condition alternative", "if_clause": "condition"},
	BlockBinders:    "for_in_clause.left",
	FunctionBinders: "parameters lambda_parameters assignment.left for_statement.left named_expression.name as_pattern_target",
	Patterns: "pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern " +
		"default_parameter.name typed_default_parameter.name typed_parameter.",
	Labels: "keyword_argument.name dotted_name aliased_import global_statement nonlocal_statement",
}
