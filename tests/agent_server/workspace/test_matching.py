"""An edit forgives white space and look-alike punctuation, and never guesses."""

import random

import pytest

from agent_server.workspace.editing.matching import replaced, replacements
from agent_server.workspace.errors import WorkspaceError

PY = "class A:\n    def f(self):\n        a = 1\n        return a\n"
PY2 = PY.replace("1", "2")
GO = "func f() {\n\tif x {\n\t\ty()\n\t}\n}\n"
GO2 = "func f() {\n\tif x {\n\t\tfor {\n\t\t\ty()\n\t\t}\n\t}\n}\n"
WRAPPED = "class A:\n    def f(self):\n        if b:\n            a = 1\n        return a\n"

FORGIVEN = [
    ("a = 1  \nb = 2\n", "a = 1\nb = 2", "a = 1\nb = 3", "a = 1  \nb = 3\n"),
    ("a = 1  \nb = 2\n", "a = 1\nb = 2", "a = 5\nb = 2", "a = 5  \nb = 2\n"),
    ("a = 1\nb = 2\n", "a = 1 \nb = 2 ", "a = 1 \nb = 3 ", "a = 1\nb = 3\n"),
    ("a\n  \nb\n", "a\n\nb\n", "a\n\nc\n", "a\n  \nc\n"),
    ("a\nb\nc\n", "a \nb \nc ", "b \nc \n  a ", "b\nc\n  a\n"),
    ("a\n\n\nb\nc\n", "a\nb\n\nc", "a\nB\n\nc\nd", "a\n\n\nB\nc\nd\n"),
    ("x = 1\ny\n", "\nx = 1\n\n", "\nx = 2\n\n", "x = 2\ny\n"),
    ("  a\n  b\n", " a \n ", " a \n c\n ", "  a\n  c\n  b\n"),
    ("a\n    b\n", "a \n  ", "a \n  c\n  ", "a\n    c\n    b\n"),
    ("a\nb", "b\n", "c\n", "a\nc"),
    ("a \nb \nc\n", "\nb\n", "\n", "a \nc\n"),
    ("x   = 1\nlong = 2\n", "x = 1", "x = 3", "x   = 3\nlong = 2\n"),
    ("f(a,  b) # c\n", " b) #  c", " d) #  c", "f(a,  d) # c\n"),
    ("v = f(a,  \n      b) + 1\n", "f(a,\n      b)", "g(a,\n      c)", "v = g(a,  \n      c) + 1\n"),
    (PY, "def f(self):\n    a = 1\n    return a", "def f(self):\n    a = 2\n    return a", PY2),
    (PY, "a = 1\nreturn a", "if b:\n    a = 1\nreturn a", WRAPPED),
    (PY, "    a = 1", "    if b:\n        a = 1", WRAPPED),
    (PY, "\t\ta = 1\n\t\treturn a", "\t\tif b:\n\t\t\ta = 1\n\t\treturn a", WRAPPED),
    (PY, "  def f(self):\n    a = 1", "  def f(self):\n    if b:\n      a = 1", WRAPPED),
    (PY, "def f(self): \n        a = 1", "def f(self): \n        a = 2", PY2),
    (GO, "    if x {\n        y()", "    if x {\n        for {\n            y()\n        }", GO2),
    (GO, "if x {\n    y()", "if x {\n    for {\n        y()\n    }", GO2),
    (GO, "\t\tif x {\n\t\t\ty()", "\t\tif x {\n\t\t\tfor {\n\t\t\t\ty()\n\t\t\t}", GO2),
    (GO, "        y()", "        for {\n            y()\n        }", GO2),
    ("msg = “it’s 1”\nkeep = “x”\n", 'msg = "it\'s 1"', 'msg = "it\'s 2"', "msg = “it’s 2”\nkeep = “x”\n"),
    ("total:\u00a01 kg\n", "total: 1 kg", "total: 2 kg", "total:\u00a02 kg\n"),
    ("wait… 1–2 s\n", "wait... 1-2 s", "wait... 1-3 s", "wait… 1–3 s\n"),
    ("你好，世界\n", "你好,世界", "你好,朋友", "你好，朋友\n"),
    ('f("a")\n', "f(“a”)", "f(“a”)\ng(“b”)", 'f("a")\ng("b")\n'),
    (PY, "3\t        a = 1\n4\t        return a", "3\t        a = 2\n4\t        return a", PY2),
    (PY, "     3\t        a = 1\n", "        a = 2\n", PY2),
    ("x\n\nx\n", "2\n3\tx", "2\n3\ty", "x\n\ny\n"),
    ("1\ta\n", "1\ta", "1\tb", "1\tb\n"),
    ("a\n50\n", "2\t50", "100", "a\n100\n"),
    ("a\nb\n", "2\tb", "2\tb\n100", "a\nb\n100\n"),
    # One line is typed without its indentation, and the added lines count from it.
    (PY, "a = 1", "a = 1\nb = 2", PY.replace("1\n", "1\n        b = 2\n")),
    (PY, "a = 1\n", "a = 1\n\nb = 2\n", PY.replace("1\n", "1\n\n        b = 2\n")),
    (PY, "return a", "b = 2\nreturn a", PY.replace("1\n", "1\n        b = 2\n")),
    (PY, "a = 1", "if b:\n    a = 1", WRAPPED),
    (GO, "y()", "for {\n\ty()\n}", GO2),
    (GO, "y()", "for {\n    y()\n}", GO2),
    ("if a:\n    b()\n", "b()", "if c:\n    b()", "if a:\n    if c:\n        b()\n"),
    (PY, "a = 1", "a = f(\n    1,\n)", PY.replace("a = 1", "a = f(\n            1,\n        )")),
    *(
        (PY, "a = 1", f"a = 1\n{added}", PY.replace("1\n", f"1\n        {added}\n"))
        for added in ("# if it is odd", "# elements", "end = 2", "done.add(a)")
    ),
    ("A\n  End.\n", "End.", "Or:\n\n- b\n\nEnd.", "A\n  Or:\n\n  - b\n\n  End.\n"),
    ("f\n  go\n", "go", "if a\n  b\nend\ngo", "f\n  if a\n    b\n  end\n  go\n"),
    # Here they count from the file's margin.
    *(
        (f"f {{\n{pad}go()\n}}\n", "go()", typed, f"f {{\n{pad}{typed}\n}}\n")
        for pad in ("  ", "    ", "\t")
        for typed in (f"/**\n{pad} * Why.\n{pad} */\n{pad}go()", f"/* Why,\n{pad} * and how. */\n{pad}go()")
    ),
    ("f {\n  a;\n  b;\n}\n", "a;", "a;\n# if WIDE", "f {\n  a;\n# if WIDE\n  b;\n}\n"),
    (PY, "a = 1", "a = f(1,\n              2)", PY.replace("a = 1", "a = f(1,\n              2)")),
    (PY, "return a", "return a\n    x = 1", PY + "    x = 1\n"),
    (PY, "a = 1", "if b:\n            a = 1", WRAPPED),
    (PY, "    a = 1", "    a = 1\n        b = 2", PY.replace("1\n", "1\n        b = 2\n")),
    (PY, "return a", "return a\n\n\ndef g():\n    pass", PY + "\n\ndef g():\n    pass\n"),
    (PY, "return a", "return a\n\n    def g(self): ...", PY + "\n    def g(self): ...\n"),
    ("f {\n\ta\n}\n", "a", "a\n}\ng {\n\tb", "f {\n\ta\n}\ng {\n\tb\n}\n"),
    ("if a:\n  b\n  c\n", "b", "b\nelse:", "if a:\n  b\nelse:\n  c\n"),
    ("- a\n  b\n", "b", "b\n- c", "- a\n  b\n- c\n"),
    ("x:\n  case 1:\n", "case 1:", "case 0:\n  case 1:", "x:\n  case 0:\n  case 1:\n"),
    ("import os\nimport a.b\n", "import os", "import os\nimport a", "import os\nimport a\nimport a.b\n"),
]

LIMIT = "def f():\n    limit = 100\n    return limit\n"
REFUSED = [
    (PY, "a = 1\\n        return a", "x", "literal backslash"),
    (PY, "7\t        a = 1\n8\t        return a", "x", "line numbers in front.*\n3\t        a = 1"),
    (LIMIT, LIMIT.replace("100", "500"), "x", "\n1\tdef f\\(\\):\n2\t    limit = 100\n3\t    return limit$"),
    (LIMIT, "limit  = 10", "limit = 20", "not found"),
    (LIMIT, "Limit = 100", "x", "\n2\t    limit = 100$"),
    (PY2, "        a = 1", "        a = 2", "already on line 3"),
    ("a = “x”\n", 'a = "x"', "a = “x”", "already reads as new_text at line 1"),
    ("x\ny\n" * 6, "x", "z", "6 places, at lines 1, 3, 5, 7, 9, 11"),
    ("a \nb\n  a\n  b\n", "a\nb", "c", "2 places.*lines 1, 3"),
    ("if a:\n    b()\nc()\n", "if a:\n    b()\n    c()", "if a:\n    b()\n    d()", "indentation"),
    (PY, "a = 1\nreturn a", "        a = 2\n        return a", "indentation"),
    ("a\nb\n", "    a\n    b", "    a\nc", "indentation"),
    ("a\n\nb\n", "a\nb", "a\nx\nb", "not found"),
    ("a\n\nb\na\n\n\nb\n", "a\nb", "a\nc", "not found"),
    ("a\nb\nc\n", "a \nb", "a\nb\nc", "already on line 1"),
    ("if a:\n    b \n    c\nd\n", "b\n    c\n", "", "indentation"),
    ("web:\n  port: 80\n", "port: 80", "port: 80\nhost: x", "how deep.*\n2\t  port: 80"),
    (PY, "a = 1", 'a = """\ntext\n"""', "how deep"),
    ("f {\n\ta\n}\n", "a", "a\n\nb", "how deep"),
    ("def f():\n    run()\n", "run()", "a = 1\n\n# Go.\nrun(a)", "how deep"),
    ("jobs:\n  lint:\n    os: x\n", "lint:", "lint:\n  env: y", "how deep"),
    ("f {\n  x = a;\n}\n", "x = a;", "x = a\n  .b();", "how deep"),
    (PY, "a = 1", "a = call(1,\n         2)", "how deep"),
    (PY, "a = 1", "a = b \\\n    or c", "how deep"),
    (PY, "return a", "return a\n\ndef g():\n    pass", "how deep"),
    ("a:\n  b:\n    - run: x\n", "- run: x", "- run: x\n  if: y", "how deep"),
    ("impl A {\n    where F: G\n}\n", "where F: G", "where\n    F: G,", "how deep"),
    ("f {\n  go()\n}\n", "go()", "if (a) return b(1)\n  go()", "how deep"),
    (" * fruit\n   - fig\n", "* fruit", "* fruit\n  - plum", "how deep"),
    ("  * fruit\n    - fig\n", "- fig", "- fig\n  * nut", "how deep"),
    ("f {\n  go()\n}\n", "go()", "/* Why,\n   and how. */\n  go()", "how deep"),
    ("Use:\n    -q  Hush.\n", "-q  Hush.", "-q, --quiet  Hush, and\n             stop.", "how deep"),
    (PY, "a = 1", "a = print(join(\n          1))", "how deep"),
    (PY, "a = 1", "a = some + other +\n         more", "how deep"),
    ("Notes\n    See below.\n", "See below.", "Save, and then\n    quit.\n    See below.", "how deep"),
    ("import os\nimport re\n", "import os", "import os\nimport re", "already on line 1"),
    ("@cache\ndef f(): ...\n", "def f(", "@cache\ndef f(", "already on line 1"),
    (LIMIT, "limit = 10", "limit = 100", "already on line 2"),
    ("a\tb\n", "1\ta\tb", "70\tb", "line numbers"),
    ("foo bar\n", "foobar", "x", "not found"),
    ("a\n", " \n ", "x", "not found"),
    ("", "a", "x", "Nothing in the file"),
]


@pytest.mark.parametrize(("text", "old", "new", "after"), FORGIVEN)
def test_new_text_is_fitted_to_the_file(text, old, new, after):
    assert replaced(text, replacements(text, old, new)) == after


@pytest.mark.parametrize(("text", "old", "new", "message"), REFUSED)
def test_a_guess_is_refused_with_what_helps(text, old, new, message):
    with pytest.raises(WorkspaceError, match=message):
        replacements(text, old, new)


def test_replace_all_never_takes_several_inexact_matches():
    with pytest.raises(WorkspaceError, match="2 places"):
        replacements("a  b\na   b\n", "a b", "c", replace_all=True)


def test_a_forgiving_edit_changes_nothing_outside_its_one_match():
    chance, applied = random.Random(1), 0
    plain = str.maketrans("“”’\u00a0", '""\' ')
    for _ in range(1500):
        unit = chance.choice(["\t", "  ", "    "])
        words = ["a", "b1", "“q”", "it’s", "x\u00a0y", "=", "(", "v  w"]
        lines = [
            unit * chance.randint(1, 3)
            + " ".join(chance.choices(words, k=3))
            + " 1"
            + chance.choice(["", " "])
            for _ in range(12)
        ]
        start = chance.randrange(10)
        end = chance.randint(start + 2, 12)
        changed = chance.randrange(start, end)
        margin = chance.choice(["", unit, unit * 2])
        old = [margin + line.removeprefix(unit).rstrip().translate(plain) for line in lines[start:end]]
        old = [line.replace("\t", "    ") for line in old] if chance.random() < 0.5 else old
        new = [line[:-1] + "2" if index == changed else line for index, line in enumerate(old, start)]
        text = "\n".join(lines)
        try:
            after = replaced(text, replacements(text, "\n".join(old), "\n".join(new)))
        except WorkspaceError:
            continue
        applied += 1
        lines[changed] = "2".join(lines[changed].rsplit("1", 1))
        assert after == "\n".join(lines)
    assert applied > 1400


def test_any_input_is_replaced_only_where_the_same_words_stand():
    chance = random.Random(2)

    def noise(most):
        return "".join(chance.choices(["a", "b", " ", "  ", "\t", "\n", "\n", ".", "...", "1"], k=most))

    for _ in range(6000):
        text, old, new = noise(14), noise(chance.randint(1, 4)), noise(chance.randint(0, 4))
        try:
            [change] = replacements(text, old, new)
        except WorkspaceError:
            continue
        if "1" not in old + new:
            assert text[change.start : change.end].split() == old.split()
            assert change.text.split() == new.split()
