"""The explorers, exercises and quizzes that some source code declares, read without running it."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256

FILES = {"explorer": "explorers.py", "exercise": "exercises.py", "quiz": "exercises.py"}


def declared(kind: str, source: str | bytes, file: str = "<unknown>") -> list[str]:
    """The names of one kind in some source code, in order. Bad syntax raises ``SyntaxError``."""
    return list(_declared(kind, source, file))


@lru_cache  # by the source itself, so an edit is seen at once
def _declared(kind: str, source: str | bytes, file: str) -> tuple[str, ...]:
    finder = {"explorer": _explorers, "exercise": _exercises, "quiz": _quizzes}[kind]
    return tuple(finder(ast.parse(source, file)))


def fingerprint(source: str | bytes, exercise: str) -> str | None:
    """A digest of the code in a file that decides whether an answer to one exercise passes.

    Comments, annotations, hints, reasoning and the named mistakes do not.
    """
    try:
        module = _deciding_code(source)
    except SyntaxError:
        return None
    used, wanted = [], {exercise}
    while reached := [s for s in module.body if s not in used and _names_bound(s) & wanted]:
        used += reached
        wanted |= {n.id for s in reached for n in ast.walk(s) if isinstance(n, ast.Name)}
    code = "\n".join(sorted(map(ast.unparse, used)))
    return sha256(code.encode()).hexdigest()[:12] if used else None


@lru_cache(maxsize=1)  # a lesson's exercises are asked for together
def _deciding_code(source: str | bytes) -> ast.Module:
    module = ast.parse(source)
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            node.keywords = [k for k in node.keywords if k.arg not in ("hints", "reasoning")]
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
    return module


def _names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _explorers(module: ast.Module) -> Iterator[str]:
    """Public functions that say that they return an ``Explorer``, or that could return one."""
    for function in module.body:
        if not isinstance(function, ast.FunctionDef) or function.name.startswith("_"):
            continue
        if function.returns:
            is_explorer = ast.unparse(function.returns).strip("'").endswith("Explorer")
        else:
            needs_arguments = len(function.args.args) > len(function.args.defaults)
            is_explorer = not needs_arguments or any(_calls(function, "Explorer", module))
        if is_explorer:
            yield function.name


def _exercises(module: ast.Module) -> Iterator[str]:
    decorators = set(_calls(module, "exercise", module))
    for function in ast.walk(module):
        if isinstance(function, ast.FunctionDef) and decorators & set(function.decorator_list):
            yield function.name


def _quizzes(module: ast.Module) -> Iterator[str]:
    constants = {
        ast.unparse(line.targets[0]): line.value
        for line in module.body
        if isinstance(line, ast.Assign)
    }
    for name in (call.args[0] for call in _calls(module, "add_quiz", module) if call.args):
        if isinstance(value := constants.get(ast.unparse(name), name), ast.Constant):
            yield str(value.value)


def _calls(within: ast.AST, name: str, module: ast.Module) -> Iterator[ast.Call]:
    """The calls of a library function, however the module has imported it."""
    imports = [line for line in module.body if isinstance(line, ast.ImportFrom)]
    names = {name} | {a.asname for line in imports for a in line.names if a.name == name}
    for node in ast.walk(within):
        if isinstance(node, ast.Call) and _last_name(node.func) in names:
            yield node


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
