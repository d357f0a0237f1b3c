package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
)

// A probeSet writes the code that measures coverage. A probe in a source sets its
// byte in the file hits, which is mapped into memory and so outlives a crash. A mark,
// where a test begins or ends, moves the bytes that are set to the file marks.
type probeSet struct {
	hits, marks string
	probes      []probe
	// marked counts the files of tests that have marks.
	marked int
}

// A probe stands for a statement's lines, up to the first block inside it.
type probe struct {
	file        string
	first, last int
}

// This code ends each file, so that it needs no file or package of its own. The
// arguments are a suffix for its names, the number of bytes to map, and the paths of hits and marks.
const (
	mapCode = `
var darnHits%[1]v []byte

//go:norace
func darnMap%[1]v() {
	darnFile, _ := darn_syscall.Open(%[3]q, darn_syscall.O_RDWR, 0)
	darnBytes, darnErr := darn_syscall.Mmap(darnFile, 0, %[2]d, darn_syscall.PROT_READ|darn_syscall.PROT_WRITE, darn_syscall.MAP_SHARED)
	darn_syscall.Close(darnFile)
	if darnErr != nil {
		darnBytes = (&[%[2]d]byte{})[:]
	}
	darnHits%[1]v = darnBytes
}
`
	probeCode = `
//go:norace
func darnHit%[1]v(i int) {
	if darnHits%[1]v == nil {
		darnMap%[1]v()
	}
	darnHits%[1]v[i] = 1
}
`
	markCode = `
//go:norace
func darnMark%[1]v(line string) {
	if darnHits%[1]v == nil {
		darnMap%[1]v()
	}
	darnLine := []byte(line)
	for i, hit := range darnHits%[1]v {
		if hit != 0 {
			darnHits%[1]v[i] = 0
			darnLine = darn_strconv.AppendInt(append(darnLine, ' '), int64(i), 10)
		}
	}
	darnFile, _ := darn_syscall.Open(%[4]q, darn_syscall.O_WRONLY|darn_syscall.O_APPEND, 0)
	darn_syscall.Write(darnFile, append(darnLine, '\n'))
	darn_syscall.Close(darnFile)
}
`
)

// instrument returns the patch that puts probes in a source file.
func (c *probeSet) instrument(file *source.File) source.Patch {
	parsed, err := parser.ParseFile(token.NewFileSet(), file.Path, file.Text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	offset := func(pos token.Pos) int { return int(pos - parsed.FileStart) }
	var edits []source.Edit
	insert := func(at int, text string) { edits = append(edits, source.Edit{Start: at, End: at, New: text}) }
	base := len(c.probes)
	add := func(at, from, to token.Pos) {
		insert(offset(at), fmt.Sprintf("darnHit%d(%d);", base, len(c.probes)))
		c.probes = append(c.probes, probe{file.Path, file.Line(offset(from)), file.Line(offset(to))})
	}
	ast.Inspect(parsed, func(n ast.Node) bool {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				add(n.Body.Lbrace+1, n.Pos(), n.Body.Lbrace)
			}
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			add(n.Colon+1, n.Pos(), n.Colon)
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for _, statement := range list {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			default:
				add(statement.Pos(), statement.Pos(), headEnd(statement))
			}
		}
		if branch, ok := n.(*ast.IfStmt); ok {
			if next, ok := branch.Else.(*ast.IfStmt); ok {
				insert(offset(next.Pos()), "{")
				add(next.Pos(), next.Pos(), next.Body.Lbrace)
				insert(offset(next.End()), "}")
			}
		}
		return true
	})
	if edits == nil {
		return nil
	}
	insert(offset(parsed.Name.End()), `; import darn_syscall "syscall"`)
	insert(len(file.Text), fmt.Sprintf(mapCode+probeCode, base, len(c.probes), c.hits))
	return file.Edit(edits...)
}

func headEnd(statement ast.Stmt) token.Pos {
	end := statement.End() - 1
	ast.Inspect(statement, func(n ast.Node) bool {
		if block, ok := n.(*ast.BlockStmt); ok {
			end = min(end, block.Lbrace)
		}
		return n != nil && n.Pos() < end
	})
	return end
}

// mark returns the patch with which a file's tests write "+Name" as they begin
// or resume, and "-Name" as they end or pause. It comes after all probes.
func (c *probeSet) mark(file *source.File) source.Patch {
	parsed, err := parser.ParseFile(token.NewFileSet(), file.Path, file.Text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	c.marked++
	suffix := "Test" + strconv.Itoa(c.marked)
	var edits []source.Edit
	replace := func(from, to token.Pos, text string) {
		edits = append(edits, source.Edit{Start: int(from - parsed.FileStart), End: int(to - parsed.FileStart), New: text})
	}
	call := func(sign, name string) string { return fmt.Sprintf(";darnMark%s(%q+%s);", suffix, sign, name) }
	enter := func(body *ast.BlockStmt, name string) {
		replace(body.Lbrace+1, body.Lbrace+1, call("+", name)+"defer "+call("-", name)[1:])
	}
	for n := range ast.Preorder(parsed) {
		var signature *ast.FuncType
		var body *ast.BlockStmt
		switch n := n.(type) {
		case *ast.FuncDecl:
			if signature, body = n.Type, n.Body; body != nil && n.Recv == nil && strings.HasPrefix(n.Name.Name, "Example") {
				enter(body, strconv.Quote(n.Name.Name))
				continue
			}
		case *ast.FuncLit:
			signature, body = n.Type, n.Body
		}
		if body == nil || !takesTest(signature) {
			continue
		}
		t, parameter := "darnT", signature.Params.List[0]
		switch {
		case parameter.Names == nil:
			replace(parameter.Pos(), parameter.Pos(), t+" ")
		case parameter.Names[0].Name == "_":
			replace(parameter.Pos(), parameter.Names[0].End(), t)
		default:
			t = parameter.Names[0].Name
		}
		enter(body, t+".Name()")
		for _, statement := range body.List {
			if file.Slice(span(parsed, statement)) == t+".Parallel()" {
				replace(statement.Pos(), statement.End(), call("-", t+".Name()")+t+".Parallel()"+call("+", t+".Name()"))
			}
		}
	}
	if edits == nil {
		return nil
	}
	replace(parsed.Name.End(), parsed.Name.End(), `; import (darn_strconv "strconv"; darn_syscall "syscall")`)
	replace(parsed.FileEnd, parsed.FileEnd, fmt.Sprintf(mapCode+markCode, suffix, len(c.probes), c.hits, c.marks))
	return file.Edit(edits...)
}

// takesTest reports whether a function has the signature of a test or a subtest.
func takesTest(signature *ast.FuncType) bool {
	if signature.Params.NumFields() != 1 || signature.Results != nil {
		return false
	}
	kind := types.ExprString(signature.Params.List[0].Type)
	return kind == "*testing.T" || kind == "*testing.F"
}
