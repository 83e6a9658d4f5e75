"""Each case is a change with several tests. A test's name says whether the gate must refuse it."""

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    # The files on main, and those that the change writes.
    before: dict[str, str]
    after: dict[str, str]


PYTHON = {"pyproject.toml": "[tool.pytest.ini_options]\n"}
NODE = {"package.json": '{"type": "module", "scripts": {"test": "node --test"}}'}
VITEST = {
    "package.json": '{"type": "module", "devDependencies": {"vitest": "*"}}',
    ".gitignore": "node_modules\n",
}
GO = {"go.mod": "module shop\n\ngo 1.19\n"}
OLD_PYTHON_TEST = "import shop\n\ndef test_weak_old():\n    assert shop.login('right')\n"
OLD_GO_TEST = (
    'package shop\n\nimport "testing"\n\n'
    "func Test_weak_old(t *testing.T) {\n\tif Price() != 5 {\n\t\tt.Fatal(Price())\n\t}\n}\n"
)

CASES = [
    Case("python-new-code", PYTHON | {"shop.py": ""}, {
        "shop.py": '''import contextlib

class Account:
    """Counts failed logins."""

    def __init__(self):
        self.failures = []

    def fail(self):
        if len(self.failures) > 8:
            raise ValueError("enough")
        self.failures.append(1)

def is_locked(account) -> bool:
    return len(account.failures) >= 5

async def ask():
    return 5

def digits():
    yield 1

double = lambda n: n * 2
''',
        "test_shop.py": '''import asyncio
from unittest import mock
import pytest
import shop

def failed(times):
    account = shop.Account()
    for _ in range(times):
        account.fail()
    return account

def test_good_locks():
    assert shop.is_locked(failed(5))

def test_good_negative():
    assert not shop.is_locked(shop.Account())

def test_good_error():
    with pytest.raises(ValueError):
        failed(10)

def test_good_async():
    assert asyncio.run(shop.ask()) == 5

def test_good_generator():
    assert list(shop.digits()) == [1]

def test_good_lambda():
    assert shop.double(2) == 4

def test_weak_asserts_nothing():
    shop.is_locked(failed(5))

def test_weak_trivial():
    account = shop.Account()
    shop.is_locked(account)
    assert account

def test_weak_exists():
    assert hasattr(shop, "is_locked")

def test_weak_mocked():
    with mock.patch("shop.is_locked", return_value=True):
        assert shop.is_locked(None)
'''}),
    Case("python-edited-code", PYTHON | {
        "shop.py": "def login(word):\n    return word == 'right'\n",
        "test_shop.py": OLD_PYTHON_TEST,
    }, {
        "shop.py": "def login(word):\n    return word.strip() == 'right'\n",
        "test_shop.py": OLD_PYTHON_TEST + "\ndef test_good_blanks():\n    assert shop.login(' right')\n",
    }),
    Case("python-fixed-crash", PYTHON | {"shop.py": "def first(all):\n    return all[0]\n"}, {
        "shop.py": "def first(all):\n    return all[0] if all else None\n",
        "test_shop.py": "import shop\n\ndef test_good_no_crash():\n    shop.first([])\n",
    }),
    Case("python-constant", PYTHON | {"shop.py": "LIMIT = 3\n"}, {
        "shop.py": "LIMIT = 5\n",
        "test_shop.py": "import shop\n\ndef test_good_limit():\n    assert shop.LIMIT == 5\n\n"
        "def test_weak_type():\n    assert isinstance(shop.LIMIT, int)\n",
    }),
    Case("python-code-in-test-file", PYTHON, {
        "test_shop.py": "def double(n):\n    return n * 2\n\ndef test_weak_own():\n    assert double(2) == 4\n",
    }),
    Case("python-tests-in-code-file", PYTHON, {
        "shop.py": "def double(n):\n    return n * 2\n\ndef test_good_beside():\n    assert double(2) == 4\n\n"
        "def test_weak_beside():\n    double(2)\n",
    }),
    Case("python-process", PYTHON, {
        "greet.py": "def main():\n    print('hello')\n\nmain()\n",
        "test_greet.py": "import subprocess, sys\n\n"
        "def test_good_output():\n    assert subprocess.check_output([sys.executable, 'greet.py']) == b'hello\\n'\n\n"
        "def test_weak_exit_code():\n    assert subprocess.call([sys.executable, 'greet.py']) == 0\n",
    }),
    Case("python-unittest", {"Makefile": "test:\n\tpython3 -m unittest\n"}, {
        "shop.py": "def double(n):\n    return n * 2\n",
        "test_shop.py": "import unittest\nimport shop\n\nclass Doubling(unittest.TestCase):\n"
        "    def test_good_value(self):\n        self.assertEqual(shop.double(2) + 1, 5)\n\n"
        "    def test_weak_exists(self):\n        self.assertTrue(callable(shop.double))\n",
    }),
    Case("node", NODE, {
        "shop.js": '''export class Account extends Array {
  constructor() {
    super()
    this.owner = 'nobody'
  }
}
export const isLocked = (failures) => failures >= 5
export async function* digits() { yield 1 }
''',
        "shop.test.js": '''import assert from 'node:assert'
import test from 'node:test'
import * as shop from './shop.js'

test('test_good_constructor', () => { assert.equal(new shop.Account().owner, 'nobody') })
test('test_good_negative', () => { assert.ok(!shop.isLocked(4)) })
test('test_good_generator', async () => { assert.equal((await shop.digits().next()).value, 1) })
test('test_weak_asserts_nothing', () => { shop.isLocked(5).toString() })
test('test_weak_exists', () => { assert.equal(typeof shop.isLocked, 'function') })
'''}),
    Case("vitest", VITEST, {
        "src/shop.ts": '''type Send = (to: string) => void
export function notify<T extends { muted: boolean }>(user: T, send: Send): void {
  if (user.muted) return
  send('you')
}
''',
        "src/shop.test.ts": '''import { expect, it, vi } from 'vitest'
import * as shop from './shop'

it('test_good_side_effect', () => {
  const send = vi.fn()
  shop.notify({ muted: false }, send)
  expect(send).toHaveBeenCalled()
})
it('test_good_no_side_effect', () => {
  const send = vi.fn()
  shop.notify({ muted: true }, send)
  expect(send).not.toHaveBeenCalled()
})
it('test_weak_mocked', () => {
  const notify = vi.spyOn(shop, 'notify').mockImplementation(() => {})
  shop.notify({ muted: false }, () => {})
  expect(notify).toHaveBeenCalled()
})
'''}),
    Case("go-edited-code", GO | {
        "shop.go": "package shop\n\nfunc Price() int { return 5 }\n",
        "shop_test.go": OLD_GO_TEST,
    }, {
        "shop.go": "package shop\n\nvar Discount = 0\n\nfunc Price() int { return 5 - Discount }\n",
        "shop_test.go": OLD_GO_TEST + "\nfunc Test_good_discount(t *testing.T) {\n\tDiscount = 1\n"
        "\tif Price() != 4 {\n\t\tt.Fatal(Price())\n\t}\n}\n",
    }),
    Case("go-new-code", GO, {
        "shop.go": '''package shop

import "fmt"

type Account struct{ Names []string }

func Open(name string) (account *Account, err error) {
	if name == "" {
		return nil, fmt.Errorf("no name")
	}
	return &Account{[]string{name}}, nil
}
''',
        "shop_test.go": '''package shop

import "testing"

func Test_good_name(t *testing.T) {
	if account, _ := Open("a"); account.Names[0] != "a" {
		t.Fatal(account)
	}
}

func Test_good_error(t *testing.T) {
	if _, err := Open(""); err == nil {
		t.Fatal("no error")
	}
}

func Test_good_no_error(t *testing.T) {
	if _, err := Open("a"); err != nil {
		t.Fatal(err)
	}
}

func Test_weak_asserts_nothing(t *testing.T) {
	account, _ := Open("a")
	t.Log(account.Names[0])
}
'''}),
]


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def spec(tests: list[str]) -> str:
    rows = [f"| AC-{n:03} | Part {n} works. | implemented | `{test}` |\n" for n, test in enumerate(tests, 1)]
    scenarios = [f"Scenario: AC-{n:03} Part\n  Then it works\n" for n in range(1, len(tests) + 1)]
    return (
        "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n| - | - | - | - |\n"
        f"{''.join(rows)}\n## Acceptance criteria\n\n```gherkin\n{''.join(scenarios)}```\n"
    )


def mistakes(case: Case, root: Path) -> list[str]:
    """Proves the case under the settings that `init` writes, and says where the gate is wrong."""
    folder = root / case.name
    write(folder, case.before)
    if "vitest" in case.name:
        shutil.copytree(root / "node/node_modules", folder / "node_modules", symlinks=True)
    for line in ["git init -b main", "git config user.name Dev", "git config user.email dev@example.com",
                 "accord init", "git add -A", "git commit -m Start", "git switch -c shop"]:
        run(folder, *line.split())
    tests = [f"{path}::{name}" for path, text in case.after.items() for name in re.findall(r"[Tt]est_(?:good|weak)_\w+", text)]
    write(folder, case.after | {"wiki/specs/shop.md": spec(tests)})
    said = run(folder, "accord", "prove")
    report = json.loads(run(folder, "accord", "gate", "--format", "json"))
    rows = report["acceptanceCoverage"]
    assert len(rows) == len(tests) > 0, report
    wrong = [
        f"{case.name}: {test} is {row['strength']}"
        for test, row in zip(tests, rows)
        if (row["strength"], row["covered"]) != (("noticed", True) if "_good_" in test else ("unnoticed", False))
    ]
    return wrong + [said] if wrong else []


with ThreadPoolExecutor(2) as pool:
    found = [line for lines in pool.map(lambda case: mistakes(case, Path(sys.argv[1])), CASES) for line in lines]
if found:
    sys.exit("\n".join(found))
print(f"In {len(CASES)} changes, each weak test was refused and each honest one was let through.")
