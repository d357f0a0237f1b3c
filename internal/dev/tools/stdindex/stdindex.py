"""Prints tidy's index of a standard library, read from the installed toolchain.

Usage: stdindex.py python|java|c|cpp

A line is a module, the names that it is the place to get, and after a semicolon
those that it only happens to bring. Of two modules with a name, the first is preferred.
"""

# ruff: noqa: SIM905
import importlib
import re
import subprocess
import sys
from collections.abc import Callable, Iterator

PYTHON_PREFERRED = """math collections itertools functools typing heapq bisect re string random copy
    fractions decimal statistics time datetime operator dataclasses enum abc pathlib array queue
    contextlib io pprint textwrap hashlib json cmath sys glob calendar collections.abc""".split()
# Their names are too common to import on sight.
PYTHON_CHECKED = "os os.path struct types token code select signal stat numbers platform site".split()
PYTHON_NESTED = """concurrent.futures urllib.parse urllib.request urllib.error http.client http.server
    importlib.util importlib.metadata importlib.resources logging.handlers logging.config unittest.mock
    xml.etree.ElementTree xml.dom.minidom html.parser email.utils""".split()

JAVA = """java.lang java.util java.util.function java.util.stream java.util.regex java.math java.io
    java.nio.file java.nio.charset java.nio java.util.concurrent java.util.concurrent.atomic
    java.util.concurrent.locks java.time java.time.format java.text java.security java.net""".split()

C = {
    "stdio.h": """printf scanf puts putchar getchar fprintf fscanf sprintf snprintf sscanf fgets fputs fgetc fputc
        getc putc fopen fclose fflush fread fwrite perror stdin stdout stderr FILE EOF""",
    "stdlib.h": """malloc calloc realloc free exit abort atoi atol atoll atof strtol strtoll strtoul strtod abs labs
        llabs qsort bsearch rand srand getenv EXIT_SUCCESS EXIT_FAILURE RAND_MAX""",
    "string.h": """strlen strcpy strncpy strcat strncat strcmp strncmp strchr strrchr strstr strtok strdup strerror
        memset memcpy memmove memcmp""",
    "math.h": """sqrt cbrt pow exp log log2 log10 sin cos tan asin acos atan atan2 hypot floor ceil round trunc fabs
        fmod fmin fmax isnan isinf M_PI INFINITY NAN""",
    "ctype.h": "isalpha isdigit isalnum isspace isupper islower ispunct isxdigit toupper tolower",
    "limits.h": "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN LLONG_MAX LLONG_MIN ULLONG_MAX CHAR_BIT",
    "float.h": "DBL_MAX DBL_MIN DBL_EPSILON FLT_MAX FLT_MIN FLT_EPSILON",
    "stdint.h": "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t INT32_MAX INT64_MAX SIZE_MAX",
    "stddef.h": "size_t ptrdiff_t NULL offsetof",
    "stdarg.h": "va_list va_start va_arg va_end",
    "stdbool.h": "bool true false",
    "inttypes.h": "PRId64 PRIu64 SCNd64",
    "assert.h": "assert",
    "errno.h": "errno",
    "time.h": "time time_t clock clock_t CLOCKS_PER_SEC",
}
CPP = {
    "iostream": "cin cout cerr endl",
    "string": "string to_string stoi stol stoll stod stof getline",
    "vector": "vector", "map": "map multimap", "set": "set multiset", "list": "list", "deque": "deque",
    "unordered_map": "unordered_map", "unordered_set": "unordered_set", "queue": "queue priority_queue",
    "stack": "stack", "array": "array", "bitset": "bitset", "tuple": "tuple make_tuple tie",
    "utility": "pair make_pair swap move",
    "algorithm": """sort stable_sort reverse min max min_element max_element find find_if count count_if unique fill
        copy transform lower_bound upper_bound binary_search next_permutation all_of any_of none_of for_each
        remove_if replace rotate is_sorted nth_element clamp""",
    "numeric": "accumulate iota gcd lcm partial_sum inner_product",
    "functional": "function greater less",
    "sstream": "stringstream istringstream ostringstream", "fstream": "ifstream ofstream",
    "iomanip": "setprecision setw setfill", "limits": "numeric_limits", "iterator": "back_inserter distance",
    "memory": "unique_ptr shared_ptr make_unique make_shared", "optional": "optional nullopt",
    "string_view": "string_view", "complex": "complex", "random": "mt19937 uniform_int_distribution",
    "stdexcept": "runtime_error invalid_argument out_of_range logic_error",
}  # fmt: skip


def public_names(name: str) -> list[str]:
    module = importlib.import_module(name)
    names = getattr(module, "__all__", dir(module))
    return sorted(n for n in names if not n.startswith("_"))


def python() -> Iterator[str]:
    yield "builtins ; " + " ".join(sorted({*public_names("builtins"), "WindowsError"}))
    for name in PYTHON_PREFERRED:
        yield f"{name} {' '.join(public_names(name))}"
    for name in PYTHON_CHECKED:
        yield f"{name} ; {' '.join(public_names(name))}"
    listed = {"builtins", "this", "antigravity", *PYTHON_PREFERRED, *PYTHON_CHECKED}
    yield from sorted(n for n in sys.stdlib_module_names - listed if not n.startswith("_"))
    yield from PYTHON_NESTED


def run(*argv: str, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(argv, input=text, capture_output=True, text=True, check=False)


def java() -> Iterator[str]:
    home = re.findall(r"java\.home = (.*)", run("java", "-XshowSettings:properties", "-version").stderr)[0]
    files = run(f"{home}/bin/jimage", "list", f"{home}/lib/modules").stdout
    for package in JAVA:
        found = re.findall(rf"^\s*{package.replace('.', '/')}/(\w+)\.class$", files, re.MULTILINE)
        declared = run("javap", "-public", *(f"{package}.{name}" for name in found)).stdout
        public = re.findall(rf"^public [\w ]*(?:class|interface) {package}\.(\w+)", declared, re.MULTILINE)
        yield f"{package} {' '.join(sorted(public))}"


def visible(compiler: list[str], header: str, probes: dict[str, str]) -> list[str]:
    """Returns the names whose probe compiles after including header."""
    lines = [f"#include <{header}>"]
    for number, (name, probe) in enumerate(probes.items()):
        lines += [f"#ifndef {name}", probe.replace("@", f"probe{number}"), "#endif"]
    errors = run(*compiler, "-fsyntax-only", "-w", "-", text="\n".join(lines) + "\n").stderr
    failed = {(int(line) - 2) // 3 for line in re.findall(r"^<stdin>:(\d+):\d+: error", errors, re.MULTILINE)}
    return [name for number, name in enumerate(probes) if number not in failed]


def headers(compiler: list[str], homes: dict[str, str], probe: Callable[[str], str]) -> Iterator[str]:
    probes = {name: probe(name) for names in homes.values() for name in names.split()}
    for header, names in homes.items():
        own = names.split()
        others = [name for name in visible(compiler, header, probes) if name not in own]
        yield " ".join([header, *own, ";", *others])


def c() -> Iterator[str]:
    return headers(["gcc", "-xc"], C, lambda name: f"extern __typeof__({name}) *@;")


def cpp() -> Iterator[str]:
    wrapped = {"c" + header.removesuffix(".h"): names for header, names in C.items() if header != "stdbool.h"}
    homes = CPP | wrapped | dict.fromkeys(C, "")
    in_c = {name for names in wrapped.values() for name in names.split()}
    return headers(["g++", "-xc++"], homes, lambda n: f"namespace @ {{ using {'' if n in in_c else 'std'}::{n}; }}")


if __name__ == "__main__":
    print(f"# Written by internal/dev/tools/stdindex/stdindex.py {sys.argv[1]}")
    for entry in {"python": python, "java": java, "c": c, "cpp": cpp}[sys.argv[1]]():
        print(entry)
