//! The stable codes of findings. `docs/findings.md` is generated from this table.

use std::{fmt, str::FromStr};

use crate::Severity;

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $explanation:literal)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant),+
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            /// The severity unless a setting says otherwise.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity),+ }
            }

            /// What it means in the first sentence, then why it matters and what to do.
            pub fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $explanation),+ }
            }
        }
    };
}

codes! {
    IncompleteScope "incomplete-scope" Error
    "A criterion of a spec in scope is not covered. It is covered when its status is `implemented` \
     and it cites evidence, all of which resolves in the judged tree. Finish the work, then run \
     `accord spec set SLUG AC implemented --evidence PATH::TEST`. To deliver a spec in several \
     merges, give it a `Phase` column."

    NoEvidence "no-evidence" Error
    "A criterion is marked `implemented` and cites nothing. A status is a claim; the Evidence cell \
     names the test, check or file that backs it."

    EvidenceNotFound "evidence-not-found" Error
    "A cited file, test or check does not exist in the judged tree. A name in a comment or a string \
     is no definition, and an uncommitted file is not part of a commit. A check must be defined in \
     the `accord.toml` of the protected branch."

    EvidenceAmbiguous "evidence-ambiguous" Error
    "A cited name fits several tests. Cite it as `path::name`, with its module, class or suite if \
     one file has the name twice."

    EvidenceInvalid "evidence-invalid" Error
    "What is cited cannot be evidence. That is so for a path outside the repository, a link, one of \
     accord's own documents, and a test in a language whose tests accord cannot find. Cite a test, \
     a source file or a `check:NAME`."

    NotATest "not-a-test" Error
    "The cited function exists, but no test runner would run it. Rust needs a test attribute, \
     Python a `test` prefix, and Go a `Test` prefix in a `_test.go` file."

    TestSkipped "test-skipped" Error
    "The cited test never runs: it is ignored, skipped, expected to fail, compiled out, or shut out \
     by another test's `.only`. A skip that depends on the platform is not refused."

    TestHollow "test-hollow" Error
    "The cited test cannot tell working code from broken code: it is empty, a stub such as \
     `todo!()`, or asserts only constants such as `assert!(true)`. Make it run the code and check \
     the result."

    EvidenceBroken "evidence-broken" Error
    "The change breaks evidence that a finished criterion relies on, or cites new evidence that does \
     not resolve. The rest of that spec is not judged. Restore the test, or point the criterion at \
     its new place with `accord spec set`."

    MalformedSpec "malformed-spec" Error
    "A spec's structure is broken or ambiguous, so a criterion could go unjudged. Among the causes \
     are a row with the wrong number of cells or cut off from its table, an unknown status, a \
     repeated ID, an unclosed fence, conflict markers, and a spec with no criteria."

    ScenarioMismatch "scenario-mismatch" Error
    "Criteria and scenarios do not pair up. Each criterion needs a scenario with at least one step, \
     and each scenario names its criterion, in its title or by a tag such as `@AC-001`."

    Placeholder "placeholder" Error
    "Template text was never replaced, so the document does not say what is wanted. Replace each \
     `TODO(accord)`, and each requirement or wish that is only `TODO`, `TBD` or `<…>`."

    UnreadableDocument "unreadable-document" Error
    "A document is not UTF-8, is larger than 4 MiB, is nested deeper than 64 levels, or is a link. \
     The gate refuses what it cannot read."

    StaleSpec "stale-spec" Error
    "A spec's PRD has changed so that it would give another contract: other criteria, scenarios or \
     non-goals. `accord spec generate SLUG` shows the difference and brings the spec up to date. It \
     keeps the status and evidence of unchanged criteria, and whatever a person added."

    MalformedRecord "malformed-record" Error
    "A decision or a review item under `.accord/` cannot be read, so the gate cannot tell what was \
     decided. Restore the file from git. If its version is unknown, update accord."

    ExpectationsBlocked "expectations-blocked" Error
    "A wish is `partial` or `missed` and has no override that counts. Do the work and run \
     `accord expect set ID WISH met --reason …`, or have the person who asked accept it as it is \
     with `accord expect override`. An agent's override needs a class, and a follow-up task that \
     the protected branch already lists."

    MalformedExpectations "malformed-expectations" Error
    "An expectations file is broken or ambiguous, so a miss could go unseen. \
     `accord expect check --task ID` lists each cause with its line."

    ExpectationsMissing "expectations-missing" Error
    "A task of level L2 or above has no expectations file. `accord expect add ID \"a wish\"` \
     creates it."

    MalformedTask "malformed-task" Error
    "A task's request, its description or a PRD has broken frontmatter or conflict markers, so the \
     gate cannot tell what the task needs."

    WishUncovered "wish-uncovered" Error
    "A wish is `met`, but a criterion that it links to is not covered or not in the task's spec. \
     `V-AC-3` links to `AC-003`. Cover the criterion, or correct the wish's status or link."

    SpecRequired "spec-required" Error
    "The change touches files that `require_spec` names, and comes with no new or open spec or task. \
     Start one with `accord new` (`--level L1` for a small fix), or name an open one in the branch \
     name or in a `Spec:` or `Task:` trailer."

    ReviewMarker "review-marker" Error
    "The change adds a `REVIEW` comment that is not tagged or confirmed as `rule` or `suggestion`. \
     Deal with it, run `accord review resolve ID --reason …`, and remove the comment with \
     `accord review strip`. A guessed class never unblocks; confirm it with `--class`."

    ReviewOpen "review-open" Error
    "A recorded review item is open. Deleting its comment does not close it; \
     `accord review resolve ID --reason …` does. It is only a warning if the item records a marker \
     that the base already had."

    ReviewRewritten "review-rewritten" Error
    "The change deletes or edits a review item that the base or one of its own commits had. Restore \
     the file, and close or reclassify the item with `accord review resolve`."

    UnscannedFile "unscanned-file" Error
    "A source file is larger than 64 MiB, so the gate did not search it for review markers. List it \
     under `[review] exclude` in the `accord.toml` of the protected branch."

    ReviewDropped "review-dropped" Warning
    "A commit of the change added a `REVIEW` comment, and it was deleted again with no record. Make \
     sure that it was dealt with. `accord review strip` records markers before it removes them."

    WishPending "wish-pending" Warning
    "Nobody has checked a wish yet. With `pending = \"block\"` this is an error, except for a wish \
     whose criteria belong to a later phase."

    PrdChanged "prd-changed" Warning
    "A spec's PRD has changed, though it would give the same contract. Read the change, since prose \
     can matter too, then run `accord spec generate SLUG` to take note of it."

    NotInPrd "not-in-prd" Warning
    "A spec has a criterion that its PRD does not ask for in those words. The spec is the truth, so \
     only `accord spec check` reports this."

    NotInSpec "not-in-spec" Warning
    "A PRD asks for a criterion that its spec does not have. The spec is the truth, so only \
     `accord spec check` reports this. `accord spec generate SLUG` adds the criterion."

    UnlistedFiles "unlisted-files" Warning
    "The change touches files that the specs in scope neither list nor cite. That may be scope \
     creep. If the files belong to the work, add them under `Files expected to be touched`."

    UnfinishedSpecFile "unfinished-spec-file" Warning
    "The change touches a file that an unfinished spec lists, and does not name that spec. If it is \
     work on the spec, add a `Spec:` trailer so that the gate judges it."

    UnknownReference "unknown-reference" Warning
    "A trailer or a spec's frontmatter names a spec, task or PRD that the judged tree does not \
     have, so nothing was checked for it."

    DocumentAdvice "document-advice" Warning
    "Something in a document is probably not what its author meant, though it has one clear \
     reading. The verdict does not change."

    IgnoredDocuments "ignored-documents" Warning
    "Git ignores some of accord's documents, as Datarim sets it up for `datarim/`. Local runs read \
     them from disk and judge those that the branch name, a trailer or a spec names. CI and servers \
     cannot see them. Remove the pattern from `.gitignore` and commit them."

    PolicyFallback "policy-fallback" Warning
    "The protected branch's `accord.toml` is broken, so the policy of its newest readable ancestor \
     applies. Merge a change that mends the file."

    Overridden "overridden" Note
    "A failing wish is let through by an override. The verdict is CONDITIONAL_PASS."

    OpenPhase "open-phase" Note
    "The change finishes the phase that was due, and later phases stay open. The verdict is \
     CONDITIONAL_PASS. They show in `accord status` and fail `accord gate --all`."

    PlanningMerge "planning-merge" Note
    "An unfinished spec may land, because the change has only documents and `planning_merges` is on."

    PolicyPending "policy-pending" Note
    "The change's `accord.toml` differs from the protected branch's. The gate judges by the \
     protected branch's; the new one applies once it has landed."
}

impl Code {
    /// Whether a finding with this code makes a pass conditional.
    pub(crate) fn is_condition(self) -> bool {
        matches!(self, Self::Overridden | Self::OpenPhase)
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
