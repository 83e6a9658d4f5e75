//! The table of finding codes. Everything that a code means is a column of its row.
//!
//! | Column | Says |
//! | --- | --- |
//! | `severity` | whether it blocks: [`Severity`] |
//! | `topic` | what kind of thing it reports: [`Topic`] |
//! | `fixed_by` | whether an agent can fix it, or a person must: [`FixedBy`] |
//! | `remedy` | which command settles it: [`Remedy`] |
//! | `on_revert` | whether it blocks an exact revert too: [`OnRevert`] |
//! | `in_spec_check` | how `accord spec check` treats it: [`InSpecCheck`] |
//! | `rule` | optional: the file in `rules/` whose `check` reports it. This declares and runs it |
//! | the text | what `accord explain` prints, and `docs/findings.md` says |

use std::{fmt, str::FromStr};

use super::columns::{FixedBy, InSpecCheck, OnRevert, Remedy, Severity, Topic};

macro_rules! codes {
    ($(
        $variant:ident $name:literal, severity: $severity:ident, topic: $topic:ident,
        fixed_by: $fixed_by:ident, remedy: $remedy:ident, on_revert: $on_revert:ident,
        in_spec_check: $in_spec_check:ident, $(rule: $rule:ident,)?
        $explanation:literal
    )+) => {
        /// Calls the macro `$then` with the `rule` of each row that has one. This way the table
        /// registers rules without importing them.
        macro_rules! with_table_rules {
            ($then:ident) => { $then! { $($($rule)?)+ } };
        }
        pub(crate) use with_table_rules;

        /// The stable name of a kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
        // A plain string in the schemas, so that a new rule neither changes nor breaks them.
        #[schemars(with = "String")]
        pub enum Code {
            $(#[doc = $explanation] #[serde(rename = $name)] $variant),+
        }

        impl Code {
            /// Every code, in the order of the table.
            pub const ALL: &[Code] = &[$(Self::$variant),+];

            /// The name that users see, such as `incomplete-scope`.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            /// The severity, unless a setting or a rule says otherwise.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity),+ }
            }

            /// The kind of thing that it reports.
            pub fn topic(self) -> Topic {
                match self { $(Self::$variant => Topic::$topic),+ }
            }

            /// Who can make it go away.
            pub fn fixed_by(self) -> FixedBy {
                match self { $(Self::$variant => FixedBy::$fixed_by),+ }
            }

            /// The command that settles it.
            pub fn remedy(self) -> Remedy {
                match self { $(Self::$variant => Remedy::$remedy),+ }
            }

            /// Whether it blocks an exact revert too.
            pub(crate) fn on_revert(self) -> OnRevert {
                match self { $(Self::$variant => OnRevert::$on_revert),+ }
            }

            /// How `accord spec check` treats it.
            pub(crate) fn in_spec_check(self) -> InSpecCheck {
                match self { $(Self::$variant => InSpecCheck::$in_spec_check),+ }
            }

            /// What it means in the first sentence, then why it matters and what to do.
            pub fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $explanation),+ }
            }
        }
    };
}

codes! {
    IncompleteScope "incomplete-scope", severity: Error, topic: OpenWork,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Hide,
    "A criterion of a spec in scope is not covered. It is covered when its status is `implemented` \
     and it cites evidence, all of which resolves in the judged tree. Finish the work, put `ac_001` \
     or `AC-001` in the name of its test, and run `accord prove`. `accord spec set` cites any other \
     test. To deliver a spec in several merges, give it a `Phase` column."

    NoEvidence "no-evidence", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A criterion is marked `implemented` and cites nothing. A status is a claim; the Evidence cell \
     names the test, check or file that backs it."

    EvidenceNotFound "evidence-not-found", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A cited file, test or check does not exist in the judged tree. A name in a comment or a \
     string is no definition, and an uncommitted file is not part of a commit. A check must be \
     defined in the `accord.toml` of the protected branch."

    EvidenceAmbiguous "evidence-ambiguous", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A cited name fits several tests. Cite it as `path::name`, with its module, class or suite if \
     one file has the name twice."

    EvidenceInvalid "evidence-invalid", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "What is cited cannot be evidence. That is so for a path outside the repository, a link, one \
     of accord's own documents, and a test in a language whose tests accord cannot find. Cite a \
     test, a source file or a `check:NAME`."

    NotATest "not-a-test", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The cited function exists, but no test runner would run it. Rust needs a test attribute, \
     Python a `test` prefix, and Go a `Test` prefix in a `_test.go` file."

    TestSkipped "test-skipped", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The cited test never runs: it is ignored, skipped, expected to fail, compiled out, or shut \
     out by another test's `.only`. A skip that depends on the platform is not refused."

    TestHollow "test-hollow", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The cited test cannot tell working code from broken code: it is empty, a stub such as \
     `todo!()`, or asserts only constants such as `assert!(true)`. Make it run the code and check \
     the result."

    EvidenceBroken "evidence-broken", severity: Error, topic: Weakening,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The change breaks evidence that a finished criterion relies on, or cites new evidence that \
     does not resolve. The rest of that spec is not judged. Restore the test, or point the \
     criterion at its new place with `accord spec relink`. The same holds for the `proof` of a met \
     wish."

    BehaviourChanged "behaviour-changed", severity: Error, topic: Weakening,
    fixed_by: Author, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "The change edits or replaces the test of a landed criterion or wish, and the old test fails \
     on the new code. If that is meant, give the new spec `supersedes: [SLUG/AC-001]` and have it \
     approved, or have a person run `accord allow PATH --reason …`."

    TestWeakened "test-weakened", severity: Error, topic: Weakening,
    fixed_by: Author, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "The change takes assertions out of the test of a landed criterion or wish, and puts nothing \
     in their place. If they have moved to another test, cite that too. Otherwise it takes \
     `supersedes` in a new spec, or a person's `accord allow PATH --reason …`."

    MalformedSpec "malformed-spec", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A spec's structure is broken or ambiguous, so a criterion could go unjudged. Among the causes \
     are a row with the wrong number of cells or cut off from its table, an unknown status, a \
     repeated ID, an unclosed fence, conflict markers, and a spec with no criteria."

    ScenarioMismatch "scenario-mismatch", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A scenario belongs to no criterion, or has no steps. Each scenario needs at least one \
     step, and names its criterion in its title or by a tag such as `@AC-001`."

    Placeholder "placeholder", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "Template text was never replaced, so the document does not say what is wanted. Replace each \
     `TODO(accord)`, and each requirement or wish that is only `TODO`, `TBD` or `<…>`."

    UnreadableDocument "unreadable-document", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A document is not UTF-8, is larger than 4 MiB, is nested deeper than 64 levels, or is a link. \
     The gate refuses what it cannot read."

    StaleSpec "stale-spec", severity: Error, topic: Stale,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A spec's PRD, or the plan that it was imported from, has changed so that it would give \
     another contract: other criteria, scenarios or non-goals. `accord spec generate SLUG` brings \
     the spec up to date with its PRD, and `accord import PATH` brings both up to date with the \
     plan. Each keeps the status and evidence of unchanged criteria, and whatever a person added."

    MalformedRecord "malformed-record", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A decision or a review item under `.accord/` cannot be read, so the gate cannot tell what was \
     decided. Restore the file from git. If its version is unknown, update accord."

    ExpectationsBlocked "expectations-blocked", severity: Error, topic: Wish,
    fixed_by: Author, remedy: Override, on_revert: Warn, in_spec_check: Show,
    "A wish is `partial` or `missed` and has no override that counts. Do the work and run \
     `accord expect set ID WISH met --reason …`, or have the person who asked accept it as it is \
     with `accord expect override`. An agent's override needs a class, and a follow-up task that \
     the protected branch already lists."

    MalformedExpectations "malformed-expectations", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "An expectations file is broken or ambiguous, so a miss could go unseen. \
     `accord expect check --task ID` lists each cause with its line."

    ExpectationsMissing "expectations-missing", severity: Error, topic: Wish,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A task of level L2 or above has no expectations file. `accord expect add ID \"a wish\"` \
     creates it."

    MalformedTask "malformed-task", severity: Error, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A task's request, its description or a PRD has broken frontmatter or conflict markers, so the \
     gate cannot tell what the task needs."

    WishUncovered "wish-uncovered", severity: Error, topic: Wish,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A wish is `met`, but a criterion that it links to is not in the task's spec, or waits for a \
     later phase. `V-AC-3` links to `AC-003`. Correct the wish's status or link."

    WishCheckFailed "wish-check-failed", severity: Error, topic: Wish,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A wish is `met`, but a file in its `proof` does not have the text of `contains`, has the text \
     of `lacks`, or cannot be searched. The gate reads the file itself, so this needs no receipt."

    OverBudget "over-budget", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: BlockIfUntouched, in_spec_check: Show,
    "A wish is `met`, but the number that its check printed is outside its budget. Fix the code \
     and run `accord prove`, or record the miss and have a person run `accord expect override`."

    MeasurementUnclear "measurement-unclear", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A measurement is `met`, but it has no clear budget, or its check printed no number, several, \
     or one with a comma or a unit that does not fit. Have the check print one, such as `12.5 ms`."

    SpecRequired "spec-required", severity: Error, topic: Scope,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    rule: spec_required,
    "The change touches files that `require_spec` names, and comes with no new or open spec or \
     task. Start one with `accord new` (`--level L1` for a small fix), or name an open one in the \
     branch name or in a `Spec:` or `Task:` trailer."

    ReviewMarker "review-marker", severity: Error, topic: Review,
    fixed_by: Person, remedy: Resolve, on_revert: Warn, in_spec_check: Show,
    "The change adds a `REVIEW` comment that is not tagged or confirmed as `rule` or `suggestion`. \
     Deal with it and run `accord review resolve ID --reason …`, which also removes the comment. \
     One that looks like a suggestion stops blocking once a person runs `accord review submit`."

    ReviewOpen "review-open", severity: Error, topic: Review,
    fixed_by: Person, remedy: Resolve, on_revert: Warn, in_spec_check: Show,
    "A recorded review item is open. Deleting its comment does not close it; \
     `accord review resolve ID --reason …` does. It is only a warning if the item records a marker \
     that the base already had."

    ReviewRewritten "review-rewritten", severity: Error, topic: Review,
    fixed_by: Author, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "The change deletes or edits a review item that the base or one of its own commits had. \
     Restore the file, and close or reclassify the item with `accord review resolve`."

    UnscannedFile "unscanned-file", severity: Error, topic: Review,
    fixed_by: Either, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A source file is larger than 64 MiB, so the gate did not search it for review markers. List \
     it under `[review] exclude` in the `accord.toml` of the protected branch."

    ReviewDropped "review-dropped", severity: Warning, topic: Review,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A commit of the change added a `REVIEW` comment, and it was deleted again with no record. \
     Make sure that it was dealt with. `accord review strip` records markers before it removes \
     them."

    WaiverMissing "waiver-missing", severity: Error, topic: Decision,
    fixed_by: Either, remedy: Waive, on_revert: Warn, in_spec_check: Show,
    "A criterion is marked `waived` or `deferred`, and no person has waived it in this wording. A \
     status is a claim that anyone can type. Finish the criterion, or have a person run `accord \
     spec waive SLUG AC --reason …`."

    AcceptanceMissing "acceptance-missing", severity: Error, topic: Decision,
    fixed_by: Either, remedy: Accept, on_revert: Warn, in_spec_check: Show,
    "A criterion cites `manual:` evidence that no person has accepted. An acceptance is bound to \
     the requirement and its evidence. Have a person check it and run `accord spec accept SLUG AC \
     --reason …`."

    EvidenceUnprovable "evidence-unprovable", severity: Error, topic: Evidence,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "Under `require_proof`, a criterion cites only files. A path shows that something exists, not \
     that it works. Cite a test or a `check:NAME`, or have a person run `accord spec accept`."

    ProofMissing "proof-missing", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Prove, on_revert: Warn, in_spec_check: Show,
    "A cited test or check has no result for this code. Run `accord prove`, or `accord gate \
     --prove`. Receipts are local, so a fresh clone has none."

    ProofUnchecked "proof-unchecked", severity: Note, topic: Setup,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "A server judged all but proof. Receipts are local and hooks run no code, so `require_proof` \
     cannot be checked there. Run `accord gate --prove` as a required CI job."

    ProofStale "proof-stale", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Prove, on_revert: Warn, in_spec_check: Show,
    "A cited test or check was last run on other code. A receipt is bound to the content of \
     every file that the result could depend on. Run `accord prove` again."

    TestFailed "test-failed", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: BlockIfUntouched, in_spec_check: Show,
    "A cited test or check ran and failed, or a measurement missed its budget. Fix the code, \
     then run `accord prove`. If it belongs to a landed criterion whose behaviour is meant to \
     change, give the new spec `supersedes: [SLUG/AC-001]`."

    TestTimedOut "test-timed-out", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: BlockIfUntouched, in_spec_check: Show,
    "A cited test or check did not end in time, and was stopped with all that it had started. \
     Fix it, or raise `proof.timeout` or the check's `timeout`."

    TestNotRun "test-not-run", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A cited test exists in the source, but its runner did not report that it passed. It was \
     ignored, compiled out, in a file that no target builds, or ambiguous; or the build failed, \
     or the runner ended early. An exit code of 0 is no proof."

    ApprovalMissing "approval-missing", severity: Error, topic: Decision,
    fixed_by: Person, remedy: Approve, on_revert: Warn, in_spec_check: Hide,
    "Under `require_approval`, a spec in scope is a draft or waits for review. A person reads it \
     and runs `accord spec approve SLUG`. A spec that supersedes a criterion needs that under any \
     settings."

    ApprovalStale "approval-stale", severity: Error, topic: Decision,
    fixed_by: Either, remedy: Approve, on_revert: Warn, in_spec_check: Warn,
    "A spec's contract has changed since it was approved. An approval is bound to the \
     requirements, phases, scenarios, non-goals, `supersedes`, the task's wishes and `base_sha`. \
     Undo the change, or get a new approval. `accord spec rebase` moves `base_sha` and keeps the \
     approval where it can."

    SpecRejected "spec-rejected", severity: Error, topic: Decision,
    fixed_by: Either, remedy: Approve, on_revert: Warn, in_spec_check: Warn,
    "A person has returned or rejected a spec. A returned one needs rework. After a rejection or \
     an escalation only an approval lets the work merge. `accord spec log SLUG` shows the \
     comments."

    CriterionRemoved "criterion-removed", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Approve, on_revert: Warn, in_spec_check: Show,
    "A criterion is gone that was on the protected branch, or was submitted or approved. A change \
     cannot lower its own bar. Restore it, or have a person approve the new version with `accord \
     spec approve SLUG`."

    CriterionReworded "criterion-reworded", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Approve, on_revert: Warn, in_spec_check: Show,
    "A criterion has other words than on the protected branch, or than were submitted or \
     approved. Layout and letter case do not count. Restore it, or have a person approve the new \
     version with `accord spec approve SLUG`."

    CriterionPostponed "criterion-postponed", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Approve, on_revert: Warn, in_spec_check: Show,
    "A criterion was moved to a later phase than it had on the protected branch, or when it was \
     submitted or approved. Restore it, or have a person approve the new version with `accord \
     spec approve SLUG`."

    ScenarioChanged "scenario-changed", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Approve, on_revert: Warn, in_spec_check: Show,
    "A scenario was removed or reworded that was on the protected branch, or was submitted or \
     approved. Adding one is free. Restore it, or have a person approve the new version with \
     `accord spec approve SLUG`."

    SpecDetached "spec-detached", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "A spec's `task:` was removed or changed, so that task's wishes would not be held against it. \
     Undo it, or have a person run `accord allow PATH --reason …`."

    SpecDeleted "spec-deleted", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Retire, on_revert: Hide, in_spec_check: Show,
    "A spec that was on the protected branch, or was submitted or approved, is deleted or moved \
     out of the specs folder. Restore it, or have a person run `accord retire SLUG --reason …`. A \
     subfolder such as `archive/` is fine, and is still checked."

    TaskDeleted "task-deleted", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Retire, on_revert: Hide, in_spec_check: Show,
    "A task's file is deleted that was on the protected branch, or held a failing or approved \
     wish. Restore it, or have a person run `accord retire ID --reason …`."

    RequestReworded "request-reworded", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "A task's word-for-word request was changed. Amendments belong in its append-log. Undo it, or \
     have a person run `accord allow PATH --reason …`."

    WishRemoved "wish-removed", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "A wish is gone that was on the protected branch, was submitted or approved, or has failed. \
     To drop a wish, give it the status `deleted`. Undo it, or have a person run `accord allow \
     PATH --reason …`."

    WishReworded "wish-reworded", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "A wish has other words or another budget, or has lost the criterion or check that it rested \
     on, since it was on the protected branch, was submitted or approved, or failed. Undo it, or \
     have a person run `accord allow PATH --reason …`."

    WishReset "wish-reset", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Override, on_revert: Warn, in_spec_check: Show,
    "A wish that was failing, or that had landed as met with a proof of its own, was moved to \
     `pending`, `n-a` or `deleted`. Under `require_approval` an approved wish cannot be dropped \
     either, and with `[[approvers]]` none can. Meet it, or have a person run `accord expect override`."

    WishUnproven "wish-unproven", severity: Error, topic: Weakening,
    fixed_by: Author, remedy: Override, on_revert: Warn, in_spec_check: Show,
    "Under `require_proof`, a failing wish was set to `met` with neither a passing check nor a \
     covered criterion. Give it a `proof:` field and run `accord prove`, or have a person run \
     `accord expect override`."

    HistoryRewritten "history-rewritten", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Warn, in_spec_check: Show,
    "A line of a wish's history was changed or removed. History is only ever added to. Undo it, \
     or have a person run `accord allow PATH --reason …`."

    DecisionRewritten "decision-rewritten", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Hide, in_spec_check: Show,
    "A record under `.accord/decisions/` was changed or deleted. Records are only ever added: a \
     later decision replaces an earlier one. Undo it, or have a person run `accord allow PATH \
     --reason …`."

    PolicyLoosened "policy-loosened", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Block, in_spec_check: Show,
    "The change makes `accord.toml` less strict, moves the documents' folders or edits the \
     approvers. A first file is free, and so is tightening. Undo it, or have a person run `accord \
     allow accord.toml --reason …`."

    CheckChanged "check-changed", severity: Error, topic: Weakening,
    fixed_by: Either, remedy: Allow, on_revert: Block, in_spec_check: Show,
    "The change adds or edits a check, the test command, or a script that one of them starts, and \
     so could judge itself. Once a person has run `accord allow PATH --reason …`, the change's \
     own version runs."

    UnsignedDecision "unsigned-decision", severity: Warning, topic: Decision,
    fixed_by: Person, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A decision does not count, because `[[approvers]]` is set and none of them signed it. What \
     it was meant to let through is refused. Decisions that are already on the protected branch \
     stand."

    TestNeverRed "test-never-red", severity: Warning, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A cited test also passes against the code at `base_sha`, so it shows nothing about the \
     change. With `proof.red = \"block\"` this is an error. If the criterion guards behaviour \
     that was there before, end its requirement with `@guard`."

    WeakTest "weak-test", severity: Error, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The evidence of a new criterion passes, and would pass on wrong code too. accord tried it on \
     wrong versions of the change, such as one whose functions do nothing, and it failed on none. \
     Make the test call the real code and assert what the criterion says. If the criterion says \
     that behaviour stays as it is, end its requirement with `@guard`. A person can overrule the \
     finding with `accord spec accept`."

    StrengthUnknown "strength-unknown", severity: Warning, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "accord could not tell whether the evidence of a new criterion would notice wrong code. No \
     wrong version could be built, or the test does not pass in a scratch checkout even on the \
     real code. Whoever reviews the change should read the test."

    WrongVersionMissed "wrong-version-missed", severity: Note, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Hide, in_spec_check: Hide,
    "All the cited tests pass on one wrong version of the change, though they notice another. This \
     blocks nothing, and is shown to the reviewer."

    TestShared "test-shared", severity: Note, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Hide, in_spec_check: Hide, rule: for_reviewer,
    "The only test of a new criterion also stands for another criterion, and may check just one of \
     them. This blocks nothing, and is shown to the reviewer."

    AlreadyFailing "already-failing", severity: Warning, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The evidence of a landed criterion or wish fails, and fails on the base too. The change is \
     not at fault and is let through. `accord status` and `accord gate --all` show it until it is \
     fixed."

    TestFlaky "test-flaky", severity: Warning, topic: TestResult,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The evidence of a landed criterion or wish failed, and passed when it was run once more. It \
     counts as passed. Find out what it depends on besides the code."

    WishUnchecked "wish-unchecked", severity: Warning, topic: Wish,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "Under `require_proof`, a wish is `met` on somebody's word alone: it names no check or test, \
     and links to no criterion."

    CriterionDropped "criterion-dropped", severity: Warning, topic: Weakening,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A criterion that an earlier commit of the change had is gone from a draft. A draft is free \
     to edit; check that it was not wanted."

    NameTaken "name-taken", severity: Error, topic: Scope,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    rule: name_taken,
    "The change adds a task or spec under a name that another branch has for something else. It is \
     only a warning until that branch is merged. Run `accord rename OLD NEW` and commit, which \
     keeps your approvals. If git has stopped on the conflict, abort that merge or rebase first. A \
     rebase replays the commits that have the old name, so squash them, or merge instead."

    WishPending "wish-pending", severity: Warning, topic: OpenWork,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "Nobody has checked a wish yet. With `pending = \"block\"` this is an error, except for a wish \
     whose criteria belong to a later phase."

    PrdChanged "prd-changed", severity: Warning, topic: Stale,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A spec's PRD, or the plan that it was imported from, has changed, though it would give the \
     same contract. Read the change, since prose can matter too. Then take note of it with `accord \
     spec generate SLUG`, or for a plan with `accord import PATH`."

    NotInPrd "not-in-prd", severity: Warning, topic: Drift,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A spec has a criterion that its PRD does not ask for in those words. The spec is the truth, \
     so only `accord spec check` reports this."

    NotInSpec "not-in-spec", severity: Warning, topic: Drift,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A PRD asks for a criterion that its spec does not have. The spec is the truth, so only \
     `accord spec check` reports this. `accord spec generate SLUG` adds the criterion."

    UnlistedFiles "unlisted-files", severity: Warning, topic: Scope,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    rule: unlisted_files,
    "The change touches files that the specs in scope neither list nor cite. That may be scope \
     creep. If the files belong to the work, add them under `Files expected to be touched`."

    UnfinishedSpecFile "unfinished-spec-file", severity: Warning, topic: Scope,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    rule: unfinished_spec_file,
    "The change touches a file that an unfinished spec lists, and does not name that spec. If it \
     is work on the spec, add a `Spec:` trailer so that the gate judges it."

    UnknownReference "unknown-reference", severity: Warning, topic: Scope,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "A trailer or a spec's frontmatter names a spec, task or PRD that the judged tree does not \
     have, so nothing was checked for it. In `supersedes` this is an error."

    DocumentAdvice "document-advice", severity: Warning, topic: Document,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "Something in a document is probably not what its author meant, though it has one clear \
     reading. The verdict does not change."

    IgnoredDocuments "ignored-documents", severity: Warning, topic: Setup,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "Git ignores some of accord's documents, as Datarim sets it up for `datarim/`. Local runs read \
     them from disk and judge those that the branch name, a trailer or a spec names. CI and \
     servers cannot see them. Remove the pattern from `.gitignore` and commit them."

    PolicyFallback "policy-fallback", severity: Warning, topic: Setup,
    fixed_by: Author, remedy: Edit, on_revert: Warn, in_spec_check: Show,
    "The protected branch's `accord.toml` is broken, so the policy of its newest readable ancestor \
     applies. Merge a change that fixes the file."

    Overridden "overridden", severity: Note, topic: Exception,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "A failing wish is let through by an override. The verdict is CONDITIONAL_PASS."

    Waived "waived", severity: Note, topic: Exception,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "A person has waived or deferred a criterion. The verdict is CONDITIONAL_PASS."

    Allowed "allowed", severity: Note, topic: Exception,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "A person has allowed an edit that weakens a spec, wish or setting, or has retired a spec or \
     task. The verdict is CONDITIONAL_PASS."

    Superseded "superseded", severity: Note, topic: Weakening,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "An approved spec replaces a criterion of an earlier one. That criterion is no longer due, and \
     its test may go."

    TestReplaced "test-replaced", severity: Note, topic: Weakening,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "The change edits the test of a landed criterion or wish, and the old test can no longer judge \
     it. It does not build or load, as after a rename in the code, or it failed on the base too. \
     The edit needs no decision, so whoever reviews the change should read it."

    Reverted "reverted", severity: Note, topic: Exception,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "The change is the exact revert of commits of the protected branch, and needs no decision. The \
     verdict is CONDITIONAL_PASS, unless it loosens the policy, changes a check or breaks other \
     landed work. What else would be refused is shown as a warning."

    OpenPhase "open-phase", severity: Note, topic: Exception,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "The change finishes the phase that was due, and later phases stay open. The verdict is \
     CONDITIONAL_PASS. They show in `accord status` and fail `accord gate --all`."

    PlanningMerge "planning-merge", severity: Note, topic: OpenWork,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Show,
    "An unfinished spec may land, because the change has only documents and `planning_merges` is \
     on."

    PolicyPending "policy-pending", severity: Note, topic: Setup,
    fixed_by: Author, remedy: Nothing, on_revert: Warn, in_spec_check: Hide,
    "The change's `accord.toml` differs from the protected branch's. The gate judges by the \
     protected branch's; the new one applies once it has landed."
}

impl Code {
    /// Whether a person has to look at it before the change can stay as it is.
    pub fn needs_person(self) -> bool {
        self.fixed_by() != FixedBy::Author
    }

    /// Whether a finding with this code makes a pass conditional.
    pub(crate) fn is_condition(self) -> bool {
        self.topic() == Topic::Exception
    }
}

impl FromStr for Code {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let wanted = text.replace('_', "-");
        Self::ALL.iter().copied().find(|code| code.as_str().eq_ignore_ascii_case(&wanted)).ok_or(())
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
