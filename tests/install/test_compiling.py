"""What must compile, and natural mistakes that must not."""

import re
import subprocess

from launch import ROOT, write


def emitting(value_type, value):
    return f"source.map<int, {value_type}>([](auto, auto& emit) {{ emit(0, {value}); }});"


def combining(value_type, combiner):
    mapper = "[](auto, auto& emit) { emit(0, 1); }"
    return f"source.map_reduce<int, {value_type}>({mapper}, {combiner});"


MISTAKES = {
    combining("double", "std::plus{}"): "use rankfold::ExactSum",
    combining("int", "[](auto a, auto b) { a += b; }"): "changes only a copy",
    combining("int", "[](int a, int b) { a += b; }"): "changes only a copy",
    combining("int", "[](int& a, int b) { return a + b; }"): "must change it",
    combining("long", "[](int a, int b) { return a + b; }"): "would lose digits",
    emitting("std::pair<int, std::string_view>", "{}"): "must own its data",
    emitting("std::vector<std::unordered_set<int>>", "{}"): "use std::map or std::set",
    emitting("int", "2.9"): "cannot turn this into the value's type",
    emitting("std::tuple<int, int>", "std::tuple(1, 2.9)"): "cannot turn this into the value's",
    emitting("std::vector<int>", "3"): "cannot turn this into the value's type",
    "source.map<int, int>([](auto, auto& emit) { emit(0); });": "needs a value",
    "source.map<int>([](auto, auto emit) { emit(0); });": "auto& emit",
}


def check_syntax(path):
    command = ["mpicxx", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/src", path]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_released_manual_still_compiles():
    result = check_syntax(ROOT / "tests/install/released_api.cpp")
    assert result.returncode == 0, result.stderr


def test_each_mistake_gives_one_short_error():
    write("bad.cpp", "#include <rankfold/rankfold.h>\n#include <unordered_set>\n" + "".join(
        f"void mistake{number}(rankfold::Source<int>& source) {{ {code} }}\n"
        for number, code in enumerate(MISTAKES)))
    result = check_syntax("bad.cpp")
    errors = {}
    for trace, message in re.findall(r"(.*?)error: ([^\n]*)", result.stderr, re.DOTALL):
        line = re.findall(r"bad\.cpp:(\d+):\d+: +required from here", trace)[-1:]
        code = list(MISTAKES)[int(line[0]) - 3] if line else "elsewhere"
        errors.setdefault(code, []).append(message)
    for code, words in MISTAKES.items():
        assert [words in message for message in errors.pop(code, [])] == [True], code
    assert not errors
