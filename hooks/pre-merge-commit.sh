
run_previous "$@"
! has_accord || exec "$accord" hook "$hook"

ref=$(git symbolic-ref -q HEAD)
! may_be_protected "$ref" || refuse_unjudged "$ref" "" "\`git merge --abort\` undoes the merge"
exit 0
