package settings

import "github.com/hashicorp/hcl/v2"

// decodeReset takes only plain text, so that the file shows all that will be run.
func decodeReset(attribute *hcl.Attribute) (command []string, diags hcl.Diagnostics) {
	if attribute == nil {
		return nil, nil
	}
	words, diags := hcl.ExprList(attribute.Expr)
	if diags.HasErrors() || len(words) == 0 {
		return nil, errorAt(attribute.Expr.Range(), "Invalid reset", `Write a program and its arguments, as in reset = ["sh", "reset.sh"].`)
	}
	for _, word := range words {
		text, more := literalText(word)
		command, diags = append(command, text), diags.Extend(more)
	}
	return command, diags
}
