package ruby

import (
	binding "github.com/tree-sitter/tree-sitter-ruby/bindings/go"

	"github.com/darn/darn/internal/syntax"
)

var grammar = &syntax.Grammar{
	Language: binding.Language(),
	Roles: map[syntax.Role]string{
		syntax.Function:   "method singleton_method lambda block do_block",
		syntax.Class:      "class module singleton_class",
		syntax.Block:      "body_statement block_body then else do",
		syntax.If:         "if elsif unless if_modifier unless_modifier",
		syntax.Loop:       "while until for while_modifier until_modifier",
		syntax.Return:     "return",
		syntax.Assignment: "assignment operator_assignment",
		syntax.Call:       "call",
		syntax.Binary:     "binary range",
		syntax.Unary:      "unary",
		syntax.Identifier: "identifier constant instance_variable class_variable global_variable self",
		syntax.Number:     "integer float",
		syntax.String:     "string heredoc_body regex",
		syntax.Character:  "character",
		syntax.Comment:    "comment",
		syntax.Boolean:    "true false",
		syntax.Null:       "nil",
		syntax.Ternary:    "conditional",
		syntax.Index:      "element_reference",
		syntax.Member:     "scope_resolution",
		syntax.Group:      "parenthesized_statements",
		syntax.List:       "array hash",
		syntax.Parameters: "method_parameters block_parameters lambda_parameters",
		syntax.Break:      "break",
		syntax.Continue:   "next",
	},
	Sequences:       "begin ensure",
	Clauses:         "rescue else ensure heredoc_body uninterpreted",
	FunctionBinders: "method_parameters block_parameters lambda_parameters",
	Assigners:       "assignment.left operator_assignment.left for.pattern exception_variable",
	Patterns: "left_assignment_list destructured_left_assignment destructured_parameter rest_assignment " +
		"optional_parameter.name keyword_parameter.name splat_parameter.name block_parameter.name",
	Closed: "method singleton_method",
}
