//! Recognizes what a heading or label is about, in the languages that plans are written in.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::line::{is_ideograph, split_outside};

/// What a section of a PRD is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Acceptance,
    Verification,
    Todos,
    Goals,
    Files,
    NonGoals,
    /// May list both what is in scope and what is out of it.
    Scope,
}

/// Two lists of phrases for each topic. One from the first list decides wherever it is in a
/// heading. One from the second counts only if all other words are [`QUALIFIERS`]. The first topic
/// that fits wins.
const PHRASES: [(Topic, &str, &str); 7] = [
    (
        Topic::NonGoals,
        "non goals|non goal|nongoals|out of scope|not in scope|outside scope|non scope|非目标|不在范围\
         |非范围|范围外|不在本|вне scope|вне скоупа|не в scope|не в скоупе|не делаем|не входит|вне рамок\
         |対象外|スコープ外|やらないこと|非目標|fora de escopo|fora do escopo|fuera de alcance\
         |fuera del alcance|bewusst nicht|nicht ziele|poza zakresem|hors périmètre|ngoài phạm vi\
         |خارج النطاق|not doing",
        "not included|excluded|exclusions|not covered|not in|won t do|will not do|not do|does not do\
         |does not include|does not cover|deferred|anti goals|不做|不包含|不包括|не цели|nicht im scope",
    ),
    (
        Topic::Acceptance,
        "acceptance criteria|success criteria|definition of done|exit criteria|completion criteria\
         |done criteria|验收标准|验收清单|验收条件|成功标准|完成标准|完成定义|驗收標準|критерии готовности\
         |критерий готовности|критерии завершения|критерии успеха|критерии приемки|критерии приёмки\
         |完了条件|受け入れ基準|受け入れ条件|受入条件|成功基準|critérios de sucesso|critérios de aceitação\
         |critérios de aceite|criterios de aceptación|criterios de éxito|akzeptanzkriterien\
         |abnahmekriterien|erfolgskriterien|kryteria akceptacji|kryteria sukcesu\
         |critères d acceptation|tiêu chí chấp nhận|tiêu chí hoàn thành|معايير القبول",
        "acceptance tests|acceptance test|acceptance|acceptance criterion|success criterion|dod|ac\
         |done when|done means|complete when|success metrics|验收|驗收|приемка|приёмка|готово когда",
    ),
    (
        Topic::Verification,
        "test plan|testing strategy|test strategy|testing checklist|test checklist|测试计划|тест план",
        "verification|verify|validation|validate|tests|test|testing|qa|smoke|quality gate\
         |quality gates|scenarios|验证|测试|自测|проверки|проверка|тесты|тестирование|верификация|検証\
         |テスト|動作確認|testes|verificação|validação|pruebas|verificación|verifikation|testy\
         |weryfikacja|kiểm thử",
    ),
    (Topic::Todos, "", "to dos|to do|todos|todo|tasks|task list|待办|任务清单|任务列表|задачи"),
    (
        Topic::Files,
        "files to modify|files to create|files to change|files touched|files changed|涉及文件|改动文件\
         |文件清单|文件改动|文件变更|修改文件|変更ファイル",
        "files|file|文件|файлы|файл|файлов|ファイル|arquivos|arquivo|archivos|dateien|pliki|fichiers",
    ),
    (
        Topic::Goals,
        "",
        "goals|goal|objectives|objective|purpose|aim|目标|目的|目標|цель|цели|ゴール|objetivo|objetivos\
         |ziel|ziele|cel|cele|objectif|objectifs|mục tiêu|الهدف",
    ),
    (
        Topic::Scope,
        "",
        "scope|boundaries|范围|边界|скоуп|границы|スコープ|escopo|alcance|umfang|zakres",
    ),
];

/// Words that do not change a heading's topic, such as "manual" in "Manual tests".
const QUALIFIERS: &str = "a an the and or of for to in on this these that be is are we what how it plan phase step \
     steps stage task epic story sprint slice pr mvp part per after before final overall main \
     primary key core explicit explicitly intentionally now later items manual automated \
     automatic visual local quick unit integration end regression browser build checklist checks \
     check list strategy approach gate criteria cases commands flows notes summary new modified \
     modify create created change changes changed touch touched affected edit edited update \
     updated add added delete deleted remove removed expected involved likely relevant critical \
     review adjust implementation boundary functional business и для на что этап фаза шаг план \
     ручная ручные ручное новые ключевые основные затронутые изменяемые измененные изменённые \
     список осознанно явно de e o modificar criar crear novos principais manuais zu \
     一二三四五六七八九十 与和及的 最终整体总 本期次轮阶段 明确 事项 清单 步骤 方式法案 计划 策略 \
     手动工 单元 集成 冒烟 回归 用例 关键 核心 主要 新增建 修改 变更 涉及 相 列表 句话 要点 建议 \
     内容 対象 変 順";

/// [`PHRASES`] and [`QUALIFIERS`] in the form that [`spaced`] gives.
struct Words {
    topics: Vec<(Topic, Vec<String>, Vec<String>)>,
    qualifiers: HashSet<String>,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let all = |phrases: &str| phrases.split_terminator('|').map(spaced).collect();
    Words {
        topics: PHRASES
            .iter()
            .map(|(topic, decisive, weak)| (*topic, all(decisive), all(weak)))
            .collect(),
        qualifiers: spaced(QUALIFIERS).split_whitespace().map(str::to_owned).collect(),
    }
});

impl Topic {
    /// The topic of a heading, or of one of its parts between colons and dashes.
    pub(super) fn of_heading(heading: &str) -> Option<Self> {
        if heading.len() > 240 {
            return None;
        }
        let words = spaced(&without_asides(heading));
        let decisive = WORDS.topics.iter().find_map(|(topic, decisive, _)| {
            Some((*topic, decisive.iter().find(|phrase| words.contains(*phrase))?))
        });
        match decisive {
            Some((Self::NonGoals, phrase)) => {
                let rest = Self::of_words(&words.replace(phrase, " "));
                let is_mixed =
                    matches!(rest, Some(Self::Goals | Self::Scope)) && !phrase.contains("不 在 本");
                Some(if is_mixed { Self::Scope } else { Self::NonGoals })
            }
            Some((topic, _)) => Some(topic),
            None => {
                let heading = heading.replace(" - ", "—");
                let parts = split_outside(&heading, &[':', '：', '—', '–']);
                let aside = || {
                    let (_, inner) = heading.split_once(['(', '（'])?;
                    let topic = Self::of_label(inner)?;
                    matches!(topic, Self::Acceptance | Self::NonGoals).then_some(topic)
                };
                parts.into_iter().find_map(Self::of_label).or_else(aside)
            }
        }
    }

    /// The topic of a label such as `Files:`. All of its words must fit.
    pub(super) fn of_label(label: &str) -> Option<Self> {
        if label.len() > 240 { None } else { Self::of_words(&spaced(&without_asides(label))) }
    }

    fn of_words(words: &str) -> Option<Self> {
        let is_qualifier = |word: &str| {
            WORDS.qualifiers.contains(word)
                || word.len() == 1
                || word.contains(|c: char| c.is_ascii_digit())
        };
        WORDS.topics.iter().find_map(|(topic, decisive, weak)| {
            let mut rest = None::<String>;
            for phrase in decisive.iter().chain(weak).filter(|phrase| words.contains(*phrase)) {
                rest = Some(rest.as_deref().unwrap_or(words).replace(phrase, " "));
            }
            let mut rest = rest?;
            if *topic == Self::NonGoals && words.contains("不 在 本") {
                rest = rest.replace("范 围", " ");
            }
            rest.split_whitespace().all(is_qualifier).then_some(*topic)
        })
    }
}

/// `text` as lower-case words with a space on both sides of each, for matching whole words. An
/// ideograph counts as a word.
pub(super) fn spaced(text: &str) -> String {
    let mut words = String::from(" ");
    for c in text.chars().chain([' ']) {
        let stands_alone = is_ideograph(c);
        if (stands_alone || !c.is_alphanumeric()) && !words.ends_with(' ') {
            words.push(' ');
        }
        if c.is_alphanumeric() {
            words.extend(c.to_lowercase().chain(stands_alone.then_some(' ')));
        }
    }
    words
}

/// Whether `text` has one of `phrases`, which are separated by `|` and written as [`spaced`] would
/// give them.
pub(super) fn mentions(text: &str, phrases: &str) -> bool {
    let words = spaced(text);
    phrases.split('|').any(|phrase| words.contains(phrase))
}

/// `text` without what is in brackets or backticks.
pub(super) fn without_asides(text: &str) -> String {
    let mut depth = 0_usize;
    let outside = |c: &char| {
        let was_outside = depth == 0;
        match c {
            '(' | '（' => depth += 1,
            ')' | '）' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0
    };
    text.split('`').step_by(2).flat_map(str::chars).filter(outside).collect()
}
