//! Tells a sentence that a test could show from one that it could not. It goes by cue words, so a
//! person reads the result.

use schemars::JsonSchema;
use serde::Serialize;

use super::topic::{mentions, spaced};
use crate::markdown::without_code_spans;
use crate::text::is_among;

/// The verbs that open an order to a programmer.
const WORK_VERBS: &str = "add adjust apply audit build bump change check clean commit configure \
    convert create define delete deploy design document drop ensure extend extract fix green \
    hook implement improve init initialize install integrate introduce investigate merge migrate \
    modify move optimize polish port prepare publish push red refactor register release remove \
    rename replace research review rewrite run scaffold set setup split test tidy update upgrade \
    use validate verify wire write actualizar adicionar agregar añadir ajouter atualizar crear \
    créer criar erstellen hinzufügen implementar implementieren";
const DOCUMENTS: &str = " readme | changelog | documentation | documented | docs | docstring| 文 档 \
    | документац";
const TESTS: &str = " unit test| integration test| tests cover| tests for | test coverage | golden \
    tests | 单 元 测 试 ";
const BY_HAND: &str = " manually | manual test| manual check| visually | visual | screenshot| looks \
    | devtools | by eye | 手 工 | 手 动 | 截 图 | вручную ";
const JUDGEMENTS: &str = " correctly | properly | correct | proper | as expected | works | working \
    | clean | clear | obvious | accurate | intuitive | readable | reusable | maintainable | smooth \
    | user friendly | fast | robust | 正 确 | 正 常 | корректно ";
const PASSES: &str = " succeeds | green | passes | pass | 绿 | 通 过 | зелёный | зеленый ";
const MUST: &str = " must | shall | should | 必 须 | 应 该 | долж";

/// Whether the to-do `text` is a step of the work, such as "Create README.md". One that says what
/// the product does, such as "Lock the account after five failures", is not.
pub(super) fn is_step(text: &str) -> bool {
    let prose = without_code_spans(text);
    if mentions(&prose, MUST) {
        return false;
    }
    let words = spaced(&prose);
    let mut words = words.split_whitespace();
    let is_file_name = |word: &str| {
        let name = word.trim_matches(|c: char| !c.is_alphanumeric()).rsplit_once('.');
        name.is_some_and(|(stem, end)| stem.len() > 1 && end.starts_with(char::is_lowercase))
    };
    // The verb may follow a label such as `P0:`.
    words.by_ref().take(2).any(|word| is_among(WORK_VERBS, word))
        || prose.split_whitespace().any(is_file_name)
        || mentions(&prose, DOCUMENTS)
        || mentions(&prose, TESTS)
        // The verbs of other scripts are not known, and nearly every to-do is a step.
        || prose.chars().any(|c| c.is_alphabetic() && c > '\u{24f}')
}

/// Why no test could show a criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Untestable {
    /// It says that a command succeeds.
    Command,
    /// A person has to look at it.
    Manual,
    /// It asks for documentation.
    Document,
    /// It asks for tests, and does not say what they must show.
    Tests,
    /// It names no result that could be compared.
    Vague,
}

impl Untestable {
    /// `None` if nothing speaks against a test for `requirement`.
    pub fn of(requirement: &str) -> Option<Self> {
        let prose = without_code_spans(requirement);
        let is_short = spaced(&prose).split_whitespace().count() <= 6;
        let runs_tool =
            requirement.starts_with('`') || mentions(&prose, " build | lint| tests | ci ");
        let has_value = requirement.contains(|c: char| c.is_ascii_digit() || "`\"".contains(c));
        let kinds = [
            (Self::Command, runs_tool && is_short && mentions(&prose, PASSES)),
            (Self::Manual, mentions(&prose, BY_HAND)),
            (Self::Tests, mentions(&prose, TESTS)),
            (Self::Document, mentions(&prose, DOCUMENTS)),
            (Self::Vague, !has_value && mentions(&prose, JUDGEMENTS)),
        ];
        kinds.into_iter().find_map(|(kind, fits)| fits.then_some(kind))
    }
}
