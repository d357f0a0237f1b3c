package pool

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/darn/darn/internal/base/advice"
)

func example(problem, language, buggy string) Example {
	return Example{Kind: Reasoning, Origin: "suite/" + problem, Problem: problem, Language: language, Buggy: buggy, Explanation: "why", Fixed: "fixed", Verified: true}
}

func filled(t *testing.T, examples ...Example) *Pool {
	t.Helper()
	p, err := Open(t.Context(), filepath.Join(t.TempDir(), "a new folder", "pool #1?.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	if _, err := p.Add(t.Context(), examples...); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestExportAndImportKeepEverything(t *testing.T) {
	cause := example("b", "go", "x := `é'\"; DROP TABLE examples`\r\n")
	cause.Kind, cause.Failure, cause.Model, cause.Verified = Cause, "it fails", "m", false
	want := []Example{example("a", "c", "a < b"), cause}
	p := filled(t, cause, want[0])
	stored, _ := p.Examples(t.Context(), "")
	var export bytes.Buffer
	if err := Write(&export, stored); err != nil {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export.String())
	for _, text := range []string{export.String(), utf16, "\ufeff" + strings.ReplaceAll(strings.TrimSpace(export.String()), "\n", "\r\n\r\n")} {
		got, err := Read(strings.NewReader(text))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("read %+v, %v", got, err)
		}
	}
	if added, err := p.Add(t.Context(), want...); added != 0 || err != nil {
		t.Errorf("adding them again gave %d, %v", added, err)
	}
	for kind, want := range map[Kind]bool{Cause: true, Reasoning: false} {
		if has, _ := p.Has(t.Context(), kind, "suite/b"); has != want {
			t.Errorf("Has(%s) = %v", kind, has)
		}
	}
}

func TestBadImportsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n{":              "line 2",
		`{"kind":"cause"}`: "needs language",
		`{"kind":"hint"}`:  `"hint"`,
		`{"version":2}`:    "version 2",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || advice.Next(err) == "" {
			t.Errorf("%q gave %v", text, err)
		}
	}
	p := filled(t)
	_, err := p.Add(t.Context(), example("a", "c", "x"), Example{})
	if left, _ := p.Examples(t.Context(), ""); err == nil || len(left) != 0 {
		t.Errorf("a bad example gave %v and left %d", err, len(left))
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	for setUp, want := range map[string]string{
		"CREATE TABLE mine (x)": "other database",
		"PRAGMA application_id = 0x64617270; PRAGMA user_version = 2": "version 2",
		"": "not a database",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if setUp == "" {
			_ = os.WriteFile(path, []byte(strings.Repeat("some text\n", 100)), 0o600)
		} else {
			db, _ := sql.Open("sqlite", path)
			if _, err := db.Exec(setUp); err != nil {
				t.Fatal(err)
			}
			db.Close()
		}
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, after) {
			t.Errorf("%q gave %v", setUp, err)
		}
	}
}

func TestSeveralWritersShareANewPool(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pool.db")
	var wg sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		wg.Go(func() {
			p, err := Open(t.Context(), path)
			if err != nil {
				t.Error(err)
				return
			}
			defer p.Close()
			if added, err := p.Add(t.Context(), example(name, "c", name)); added != 1 {
				t.Errorf("added %d, %v", added, err)
			}
		})
	}
	wg.Wait()
}
