package script_test

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/ruby"
)

var rubySuite = suite{
	language: ruby.Language,
	clean:    `puts $leak || [].respond_to?(:leak) ? "dirty" : gets.split.sum(&:to_i)`,
	scenarios: []scenario{
		{"STDIN", lang.Pass, `STDOUT.print STDIN.read.split.sum(&:to_i)`},
		{"ARGF", lang.Pass, `$> << $<.map { |line| line.split.sum(&:to_i) }[0]`},
		{"/dev/stdin", lang.Pass, `p File.read("/dev/stdin").split.sum(&:to_i)`},
		{"a child process", lang.Pass, "p `cat`.split.sum(&:to_i)"},
		{"at_exit", lang.Pass, `at_exit { puts 5 }; exit 3; puts 6`},
		{"a stream of its own", lang.Pass, `IO.new(1).puts 5`},
		{"main file and library", lang.Pass, `require_relative "lib"; p five if $0 == __FILE__ && ARGV.empty?`},
		{"data", lang.Pass, "puts DATA.read\n__END__\n5\n"},
		{"top-level return", lang.Pass, "p 5\nreturn\np 6"},
		{"BOM, CRLF and Latin-1", lang.Pass, "\ufeff# caf\xe9\r\np 5.00001\r\n"},
		{"changed globals", lang.Pass, `$leak = 1; class Array; def leak; end; def sum = 5; end; p [].sum`},
		{"wrong", lang.Fail, `p 6`},
		{"syntax error", noBuild, `p(5`},
		{"abort", lang.Error, `abort "no"`},
		{"closed descriptor", lang.Error, `STDOUT.close; p 5`},
		{"signal", lang.Error, `Process.kill(:KILL, $$)`},
		{"stack overflow", lang.Error, `def f = f; f`},
		{"endless loop", lang.Timeout, `begin; loop {}; rescue Exception; retry; end`},
		{"endless output", anyFailure, `loop { puts }`},
		{"memory bomb", anyFailure, `a = []; loop { a << "x" * 10**8 }`},
	},
	harness: "# The checks.\nraise 'assertion' unless add(0, 0) == 0\nraise 'assertion' unless add(2, 3) == 5",
	harnessed: []scenario{
		{"right", lang.Pass, "def add(a, b) = a + b # no final newline"},
		{"wrong", lang.Fail, "def add(a, b)\n  a - b\nend\n__END__\ndata\n"},
		{"early exit", lang.Fail, "def add(a, b) = exit"},
		{"syntax error", noBuild, "def add(a, b)"},
	},
	branches: `require "set"
n = gets.to_i # by ALL
def double(x)
  [x].map { |y|
    y * 2 # by PASS
  }
rescue TypeError
  0 # by NONE
end
if n > 0 # by ALL
  puts <<~TEXT
    #{double(n)[0]}
  TEXT
elsif n == 0
  loop {} # by HANG
else
  case n
  when -1 then nil.x # by CRASH
  end
end
warn "done" # by PASS
`,
}
