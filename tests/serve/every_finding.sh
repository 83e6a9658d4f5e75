# Makes repositories ../case-* in which, taken together, the gate reports every kind of finding.
# It starts in one whose `main` has the landed specs `lock` and `cart`.
set -eu
exec >/dev/null

first=$PWD
specs=wiki/specs
wishes() { echo "datarim/tasks/$1-expectations.md"; }
edit() { sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }
commit() { git add -A && git commit -qm "${1:-Work}"; }
land() { commit && git branch -f main HEAD; }
start() { cp -R "$first" "$first/../case-$1" && cd "$first/../case-$1"; }
prove() { accord prove "$@" || [ $? = 1 ]; }
cite() { edit "$specs/$1.md" "/^| $2/s#| *not-implemented *|.*#| ${4:-implemented} | $3 |#"; }
# A spec with no task, and with as many criteria as $2 says.
spec() {
	accord new "$1" --spec-only $(seq -f "--criterion=$1-%g-holds" "$2")
}

accord hooks uninstall
cat >>accord.toml <<'TOML'
[checks]
passes.command = "true"
fails.command = "echo it broke; false"
hangs = { command = "sleep 60", timeout = 1 }
here.command = "test -d .git"
named.command = "grep -q -e None -e 'more(): return 1$' shop.py"
slow.command = "echo 9 ms"
vague.command = "echo soon"
flaky.command = 'test ! -e "$HOME/fail-once" || { rm "$HOME/fail-once"; false; }'
breaks.command = 'test ! -e "$HOME/broken"'
TOML
land

start evidence
spec evidence 12
printf 'def helper():\n    assert limit() == 5\ndef test_empty():\n    pass\n' >test_a.py
printf '@pytest.mark.skip\ndef test_off():\n    assert limit() == 5\n' >>test_a.py
printf 'def test_locks():\n    assert limit() == 5\n' >>test_a.py
cite evidence AC-001 ''
cite evidence AC-002 test_a.py::test_none
cite evidence AC-003 test_locks
cite evidence AC-004 $specs/lock.md
cite evidence AC-005 test_a.py::helper
cite evidence AC-006 test_a.py::test_off
cite evidence AC-007 test_a.py::test_empty
cite evidence AC-008 '' waived
cite evidence AC-009 'manual: looked at it'
cite evidence AC-010 README.md
cite evidence AC-011 check:passes
accord spec waive evidence AC-012 --reason Later
edit $specs/evidence.md 's#^\#\# Non-goals#- test_a.py\n\n&#'
echo notes >notes.txt
commit 'Work

Spec: none'

start documents
spec broken 1 && echo '<<<<<<< ours' >>$specs/broken.md
accord new blank --spec-only
spec loose 1 && printf '## Scenarios\n\n```gherkin\nScenario: AC-009 None\n  Then it is\n```\n' >>$specs/loose.md
printf '\377\376' >$specs/bytes.md
accord new stale --criterion 'It holds.' && edit wiki/plans/stale-*.md 's/It holds/It does not hold/'
accord new prose --criterion 'It holds.' && printf '\n## Notes\n\nMore words.\n' | tee -a wiki/plans/prose-*.md
accord new torn --task TORN-0001 --wish One --criterion 'It holds.'
for file in datarim/tasks/TORN-0001-*; do printf '<<<<<<< ours\n=======\n>>>>>>> theirs\n' >>"$file"; done
accord new bare --task BARE-0001 --level L2 --wish One && rm "$(wishes BARE-0001)"
accord new vague --task VAGUE-0001 --level L1 && edit datarim/tasks/VAGUE-0001-task-description.md /^complexity/d
mkdir -p .accord/decisions/specs/loose && echo '{' >.accord/decisions/specs/loose/0001-approve.json
spec draft 2 && commit && edit $specs/draft.md '/^| AC-002/d'
spec sent 1 && accord spec return sent --comment No
spec moved 1 && accord spec approve moved && edit $specs/moved.md 's/-holds/-fails/'
accord new strict --spec-only --criterion 'Three lock it.' --supersedes lock/AC-001 && accord spec approve strict
echo datarim/tasks/HIDE-* >.gitignore && accord new hidden --task HIDE-0001 --level L1

start wishes
accord new wishes --task WISH-0001 --level L2 --wish Missed --wish Excused --wish Said --wish Open --wish Mended --wish Dropped
accord new linked --task WISH-0002 --criterion 'It holds.' && accord expect add WISH-0002 Linked --link AC-001
accord expect set WISH-0002 linked met --reason Yes && edit "$(wishes WISH-0002)" s/AC-1/AC-9/
accord expect add WISH-0001 Text --proof README.md --contains Nothing
accord expect add WISH-0001 Fast --proof check:slow --budget '< 1 ms'
accord expect add WISH-0001 Clear --proof check:vague --budget '< 1 ms'
for wish in missed excused mended dropped; do accord expect set WISH-0001 $wish missed --reason No; done
commit
prove
accord expect override WISH-0001 excused --reason 'It can wait a week'
accord expect set WISH-0001 dropped deleted --reason No
for wish in said mended text fast clear; do accord expect set WISH-0001 $wish met --reason Yes; done

start results
spec results 7
cite results AC-001 check:fails
cite results AC-002 check:hangs
cite results AC-003 junit:nothing
cite results AC-004 test_new.py::test_new
cite results AC-005 test_cart.py::test_holds
cite results AC-006 test_new.py::test_new
cite results AC-007 check:here
printf 'def more(): return 1\ndef unused(): return 2\n' >>shop.py
printf 'def test_new():\n    assert more() == 1\n' >test_new.py
commit
cp $specs/results.md ../results.md && prove --red && cp ../results.md $specs/results.md

start survivor
spec survivor 1 && cite survivor AC-001 check:named
echo 'def more(): return 1' >>shop.py
prove

start edits
printf 'def limit(): return 3\ndef wait(): return 60\ndef count(): return 9\n' >shop.py
edit test_lock.py 's/== 5/== 3/'
edit test_cart.py 's/size/count/'
prove

start weakened
edit test_lock.py /wait/d
rm test_cart.py

start unsteady
spec unsteady 2 && cite unsteady AC-001 check:flaky && cite unsteady AC-002 check:breaks
edit $specs/unsteady.md 's#^\#\# Non-goals#- other.py\n\n&#'
land
echo 'x = 1' >other.py
touch "$HOME/fail-once" "$HOME/broken"
prove

start rewritten
accord new terms --task TERM-0001 --wish One --wish Two --wish Three $(seq -f --criterion=Term-%g-holds 3)
printf '## Scenarios\n\n```gherkin\nScenario: AC-001 First\n  Then it is\n```\n' >>$specs/terms.md
accord new detached --task DETA-0001 --wish One --criterion 'It holds.'
accord new gone --task GONE-0001 --wish One --criterion 'It holds.'
spec retired 1 && spec deleted 2
spec unfinished 1 && edit $specs/unfinished.md 's#^\#\# Non-goals#- other.py\n\n&#'
printf '# Phased\n\n## Acceptance Contract\n\n| ID | Requirement | Phase | Status | Evidence |\n|-|-|-|-|-|\n' >$specs/phased.md
printf '| AC-001 | One | 1 | not-implemented | |\n| AC-002 | Two | 1 | not-implemented | |\n' >>$specs/phased.md
land
edit $specs/terms.md '/^| AC-002/d; s/Term-3-holds/Term-3-fails/; s/Then it is/Then it is not/'
edit $specs/phased.md 's/Two | 1/Two | 2/'
cite phased AC-001 check:passes
edit $specs/detached.md /^task:/d
edit "$(wishes TERM-0001)" 's/wish_id: two/wish_id: other/; s/verify: One/verify: None/; s/written down/made up/'
edit datarim/tasks/TERM-0001-init-task.md 's/^terms$/something else/'
rm $specs/gone.md $specs/deleted.md datarim/tasks/GONE-0001-*
accord retire retired --reason 'Not wanted'
edit .accord/decisions/specs/lock/* 's/"Test"/"Other"/'
edit accord.toml 's/^require_proof = true/require_proof = false/; s/"true"/"exit 0"/'
echo 'x = 1' >other.py

start reviews
edit accord.toml 's#^require_spec = .*#require_spec = ["*.py"]#'
land
echo 'a = 1  # REVIEW(fix): one' >a.py && accord review strip
echo 'b = 1  # REVIEW(fix): two' >b.py && commit
echo 'c = 1  # REVIEW(fix): three' >c.py && commit && rm c.py && commit
edit "$(ls .accord/reviews/*.json | head -n 1)" 's/one/none/'
echo 'd = 1  # REVIEW(fix): four' >d.py && accord review submit
echo 'e = 1  # REVIEW(fix): five' >e.py
dd if=/dev/zero of=large.py bs=1 count=0 seek=70000000 2>&1

start signed
key='ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIVk1cHSfpZRQFakuD1OxHHTQ2BxFpSmVTjPAm+tgLkH'
spec signed 1 && accord spec approve signed && git stash -qu
printf '[[approvers]]\nname = "lead"\nkey = "%s"\n' "$key" >>accord.toml
land && git stash pop -q

start planning
edit accord.toml 's/^planning_merges = false/planning_merges = true/' && land
spec planned 1

start fallback
echo '[' >>accord.toml && land && git checkout HEAD^ accord.toml && commit
git switch -qc other && spec twin 1 && commit && git switch -q change
accord new twin --spec-only --criterion 'Something else.'

start reverted
git revert --no-edit -m 1 "$(git rev-list --merges -n 1 HEAD)"
