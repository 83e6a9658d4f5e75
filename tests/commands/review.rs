//! `accord review`.

use serde_json::Value;

use crate::sandbox::Sandbox;

const RULES: &str = "wiki/review-rules.md";

pub(crate) fn scan(repo: &Sandbox, args: &str) -> Vec<Value> {
    let found = repo.accord(&format!("review scan --format json {args}")).ok().json();
    assert_eq!(found["schema"], 1);
    found["items"].as_array().unwrap().clone()
}

pub(crate) fn first_id(repo: &Sandbox) -> String {
    scan(repo, "")[0]["id"].as_str().unwrap().to_owned()
}

fn open_items(repo: &Sandbox) -> usize {
    repo.accord("status --format json").ok().json()["reviews"].as_array().unwrap().len()
}

#[test]
fn scan_looks_where_git_does_less_what_is_excluded() {
    let repo = Sandbox::repo();
    let files = ".github/ci.py built/a.py gen/a.py gen/kept.py nested/a.py src/a.py vendor/a.py";
    for path in files.split(' ') {
        repo.write(path, "x = 1  # REVIEW: why one?\n");
    }
    repo.git("init -q nested").ok();
    repo.write(".gitignore", "built/\n").write(".ignore", "src/\n");
    repo.write("accord.toml", "[review]\nexclude = ['vendor/']\n");
    for (args, expected) in [
        ("", ".github/ci.py gen/a.py gen/kept.py src/a.py"),
        ("-C src", ".github/ci.py gen/a.py gen/kept.py src/a.py"),
        ("--exclude gen --exclude .github", "src/a.py"),
        ("--exclude '*.py' --exclude '!gen/kept.py'", "gen/kept.py"),
        ("src src/a.py", "src/a.py"),
        ("-C gen a.py ../built/a.py", "built/a.py gen/a.py"),
    ] {
        let items = scan(&repo, args);
        let paths: Vec<_> = items.iter().map(|item| item["path"].as_str().unwrap()).collect();
        assert_eq!(paths.join(" "), expected, "{args}");
    }
    repo.accord("review scan missing").exits(2).says("missing is no file");
    repo.accord("review scan --exclude '['").exits(2).says("not a valid glob");
    assert!(!repo.exists(".accord"));
}

#[test]
fn scan_says_when_a_class_is_a_guess() {
    let repo = Sandbox::repo();
    repo.accord("review scan").ok().says("no REVIEW marker");
    repo.write("a.rs", "\n// REVIEW(spec): the limit is ten\n");
    let item = &scan(&repo, "")[0];
    assert_eq!((&item["line"], &item["text"]), (&2.into(), &"the limit is ten".into()));
    assert_eq!((&item["class"], &item["classified_by"]), (&"spec".into(), &"tag".into()));
    repo.accord("review scan").ok().says("a.rs:2").never_says("guess");
    repo.edit("a.rs", "(spec)", "").accord("review scan").ok().says("(a guess)");
    assert_eq!(scan(&repo, "")[0]["classified_by"], "guess");
}

#[test]
fn submit_routes_each_class_and_appends_a_rule_once() {
    let repo = Sandbox::repo();
    for class in ["fix", "spec", "question", "rule", "suggestion"] {
        repo.write(&format!("{class}.rs"), format!("// REVIEW({class}): no <b> or *stars*\n"));
    }
    repo.write(RULES, "# Ours\r\n\r\nBe kind.");
    let run = repo.accord("review submit").ok().says("5 new items").says("back to implementation");
    run.says("back to the spec").says("needs an answer").says(RULES).says("noted");
    let page = repo.read(RULES);
    let start = "# Ours\r\n\r\nBe kind.\r\n\r\n- no \\<b> or \\*stars\\* (rule.rs, R-";
    assert!(page.starts_with(start) && page.ends_with(")\r\n"), "{page:?}");
    repo.commit("Record");
    repo.accord("review submit").ok().says("0 new items");
    repo.assert_clean();
    assert_eq!(open_items(&repo), 3);
    repo.accord("status").ok().says("Review items").says("question.rs:1");
}

#[test]
fn resolve_closes_or_reclassifies_and_edits_no_item() {
    let repo = Sandbox::repo();
    repo.write("accord.toml", "[review]\nrules = 'docs/style.md'\n");
    repo.write("a.rs", "// REVIEW(question): why five?\n\n// REVIEW(fix): name your constants\n");
    let ids: Vec<_> =
        scan(&repo, "").iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect();
    let resolve = |id: &str, flags: &str| repo.accord(&format!("review resolve {id} {flags}"));
    resolve(&ids[0], "").exits(2);
    resolve(&ids[0], "--reason ' '").exits(2).says("takes a reason");
    resolve("R-zz", "--reason 'it was mended'").exits(2).says("no review item");
    assert!(!repo.exists(".accord"));
    resolve(&ids[0][2..7].to_uppercase(), "--answer 'the auditor says so'").ok().says("Resolved");
    resolve(&ids[0], "--note 'the auditor says so'").ok().says("Unchanged");
    resolve(&ids[0], "--class fix").exits(1).says("is resolved");

    repo.accord("review submit").ok();
    let file = format!(".accord/reviews/{}.json", ids[1]);
    let recorded = repo.read(&file);
    for class in ["rule", "fix", "rule"] {
        resolve(&ids[1], &format!("--class {class}")).ok();
        assert_eq!(open_items(&repo), usize::from(class == "fix"));
    }
    assert_eq!(repo.read(&file), recorded);
    assert_eq!(repo.read("docs/style.md").matches("name your constants").count(), 1);
    assert_eq!(scan(&repo, "")[0]["classified_by"], "person");
}

#[test]
fn strip_records_first_and_keeps_all_else() {
    let repo = Sandbox::repo();
    repo.write("run.sh", b"# caf\xe9\r\n# x\r\nls  # REVIEW(fix): quote it\r\n");
    repo.sh("chmod +x run.sh").ok();
    repo.write(".accord/reviews", "in the way").accord("review strip").exits(2);
    assert_eq!(scan(&repo, "").len(), 1);
    repo.sh("rm .accord/reviews").ok();
    repo.accord("review strip").ok().says("1 new item").says("1 marker");
    assert_eq!(std::fs::read(repo.dir.join("run.sh")).unwrap(), b"# caf\xe9\r\n# x\r\nls\r\n");
    repo.sh("test -x run.sh").ok();
    assert_eq!(open_items(&repo), 1);
}

#[test]
fn a_remark_that_returns_is_a_new_item() {
    let repo = Sandbox::repo();
    let resolve = |id: &str| repo.accord(&format!("review resolve {id} --reason 'it was mended'"));
    let strip = || repo.accord("review strip").ok();
    let mut ids = Vec::new();
    for round in ["resolve", "strip, resolve", "resolve"] {
        repo.write("a.rs", "// REVIEW(fix): off by one\n");
        assert_eq!(scan(&repo, "")[0]["resolved"], false, "{round}");
        let id = first_id(&repo);
        assert!(!ids.contains(&id), "{round}");
        if round == "strip, resolve" {
            strip();
            assert_eq!(open_items(&repo), 1);
        }
        resolve(&id).ok();
        assert_eq!(scan(&repo, "").len(), 0, "{round}");
        assert_eq!(open_items(&repo), 0, "{round}");
        ids.push(id);
    }
}

#[test]
fn resolving_a_remark_leaves_its_twin_open() {
    let repo = Sandbox::repo();
    let remark = "f(); // REVIEW(fix): check the result\n";
    repo.write("a.rs", remark.repeat(2));
    repo.accord(&format!("review resolve {} --reason 'it was mended'", first_id(&repo))).ok();
    repo.write("a.rs", remark).accord("review strip").ok();
    assert_eq!(open_items(&repo), 1);
}

#[test]
fn a_prefix_that_fits_several_items_closes_none() {
    let repo = Sandbox::repo();
    // Of 17 IDs, two start with the same hex digit.
    repo.write("a.rs", (0..17).map(|n| format!("f(); // REVIEW: case {n}\n")).collect::<String>());
    let items = scan(&repo, "");
    let mut starts: Vec<_> = items.iter().map(|item| &item["id"].as_str().unwrap()[..3]).collect();
    starts.sort_unstable();
    let shared = starts.windows(2).find(|pair| pair[0] == pair[1]).unwrap()[0];
    repo.accord(&format!("review resolve {shared} --class rule")).exits(2).says("several items");
    assert!(!repo.exists(".accord"));
}

#[test]
fn strip_leaves_the_comments_that_were_not_written_with_a_marker() {
    let old = "# The bank drops the first call.\n# So there are two.\ntries = 2\n";
    let marked = format!("# REVIEW: is this so\n# in the new API?\n{old}");
    for steps in [
        "git commit -qm old && cp ../marked pay.py",
        "cp ../marked pay.py",
        "git commit -qm old && cp ../marked pay.py && git commit -qam mark && git switch -qc later",
        "git commit -qm old && git mv pay.py a.py && cp ../marked a.py && git commit -qam move && mv a.py pay.py",
        "head -2 ../marked >pay.py && echo 'tries = 2' >>pay.py && git commit -qam mark && cp ../marked pay.py",
    ] {
        let repo = Sandbox::repo();
        repo.write("../marked", &marked).write("pay.py", old);
        repo.sh(&format!("git add pay.py && {steps}")).ok();
        repo.accord("review strip").ok();
        assert_eq!(repo.read("pay.py"), old, "{steps}");
    }
}
