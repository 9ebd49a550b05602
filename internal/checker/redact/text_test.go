package redact

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// Go lets any string be converted to a Text, which would carry it into a report unredacted.
func TestNoOtherPackageConvertsToText(t *testing.T) {
	files, uses := token.NewFileSet(), 0
	err := filepath.WalkDir("../../..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if isText(node) {
				uses++
			}
			if call, ok := node.(*ast.CallExpr); ok && isText(ast.Unparen(call.Fun)) {
				t.Errorf("%s converts to redact.Text: use Secrets.Redact", files.Position(call.Pos()))
			}
		}
		return nil
	})
	if err != nil || uses == 0 {
		t.Errorf("found %d uses of the type: %v", uses, err)
	}
}

func isText(node ast.Node) bool {
	selector, ok := node.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	qualifier, ok := selector.X.(*ast.Ident)
	return ok && qualifier.Name == "redact" && selector.Sel.Name == "Text"
}
