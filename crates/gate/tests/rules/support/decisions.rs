//! Recording a person's decisions, as accord's commands do.

use accord_formats::contract::{Contract, WishTerms, acceptance_digest, waiver_digest};
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::Expectations;
use accord_formats::review::{Class, Item, Stripped, markers};
use accord_formats::signature::NAMESPACE;
use accord_formats::spec::{Criterion, Spec};
use accord_formats::{Digest, RepoPath, Slug, record};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use super::{Repo, SPEC, WISHES};

pub(crate) const DECISIONS: &str = ".accord/decisions";
/// Where the records of review items are.
pub(crate) const ITEMS: &str = ".accord/reviews";

/// Somebody who has an SSH key. The number is the key's seed.
#[derive(Clone, Copy)]
pub(crate) struct Person(u8);

pub(crate) const LEAD: Person = Person(1);
pub(crate) const STRANGER: Person = Person(2);

impl Person {
    fn key(self) -> PrivateKey {
        Ed25519Keypair::from_seed(&[self.0; 32]).into()
    }

    /// The settings that make this person an approver.
    pub(crate) fn as_approver(self) -> String {
        approver(&self.key().public_key().to_openssh().unwrap())
    }
}

/// The settings that make the owner of a public key an approver.
pub(crate) fn approver(key: &str) -> String {
    format!("[[approvers]]\nname = 'lead'\nkey = '{key}'\n")
}

fn spec_subject(path: &str) -> Subject {
    Subject::Spec(Slug::from_file_stem(RepoPath::listed(path).stem()))
}

/// Decisions on specs. Those with no path are on [`SPEC`].
impl Repo {
    pub(crate) fn submit(&self) -> Self {
        self.decide_on_spec(SPEC, "", |contract| DecisionKind::Submit { contract })
    }

    pub(crate) fn approve(&self) -> Self {
        self.approve_spec(SPEC, "")
    }

    pub(crate) fn approve_spec(&self, path: &str, comment: &str) -> Self {
        self.decide_on_spec(path, comment, |contract| DecisionKind::Approve { contract })
    }

    /// As `accord spec return`.
    pub(crate) fn send_back(&self) -> Self {
        self.decide_on_spec(SPEC, "Too vague.", |_| DecisionKind::Return)
    }

    pub(crate) fn escalate(&self) -> Self {
        self.decide_on_spec(SPEC, "Still vague.", |_| DecisionKind::Escalate)
    }

    pub(crate) fn reject(&self) -> Self {
        self.decide_on_spec(SPEC, "", |_| DecisionKind::Reject)
    }

    /// Records that the approval of the spec as `earlier` has it goes on for the present one.
    pub(crate) fn rebase_from(&self, earlier: &Self) -> Self {
        let from = earlier.contract(SPEC).digest();
        self.decide_on_spec(SPEC, "", |contract| DecisionKind::Rebase { from, contract })
    }

    /// Waives the first criterion.
    pub(crate) fn waive(&self) -> Self {
        let row = self.first_criterion();
        let kind = DecisionKind::Waive { criterion: row.id };
        self.decide(spec_subject(SPEC), kind, waiver_digest(&row), "It can wait.")
    }

    /// Accepts what the first criterion cites.
    pub(crate) fn accept(&self) -> Self {
        let row = self.first_criterion();
        let kind = DecisionKind::Accept { criterion: row.id };
        self.decide(spec_subject(SPEC), kind, acceptance_digest(&row), "I saw it.")
    }

    /// Deletes the files whose path starts with `prefix`, and records that they may go.
    pub(crate) fn retire(&self, prefix: &str) -> Self {
        let files = self.paths(prefix).iter().map(RepoPath::listed).collect();
        let kind = DecisionKind::Retire { files };
        self.delete(prefix).decide(spec_subject(SPEC), kind, Digest::default(), "It is dropped.")
    }

    fn decide_on_spec(
        &self,
        path: &str,
        comment: &str,
        kind: impl FnOnce(Contract) -> DecisionKind,
    ) -> Self {
        let contract = self.contract(path);
        let digest = contract.digest();
        self.decide(spec_subject(path), kind(contract), digest, comment)
    }

    fn first_criterion(&self) -> Criterion {
        Spec::parse(&self.read(SPEC).into(), &RepoPath::listed(SPEC)).criteria.remove(0)
    }
}

/// Review items. Each method is about the first marker of `source`, as if that were at `path`.
impl Repo {
    /// As `accord review submit`.
    pub(crate) fn record_item(&self, path: &str, source: &str) -> Self {
        let item = item(path, source);
        self.write(item.id.file().as_str(), record::write(&item))
    }

    /// Records that `accord review strip` has removed the comment.
    pub(crate) fn record_stripped(&self, path: &str, source: &str) -> Self {
        let id = &item(path, source).id;
        self.write(id.stripped_file().as_str(), record::write(&Stripped { id }))
    }

    pub(crate) fn resolve(&self, path: &str, source: &str) -> Self {
        self.decide_on_item(&item(path, source), DecisionKind::Resolve { removed: false })
    }

    pub(crate) fn confirm_as_suggestion(&self, path: &str, source: &str) -> Self {
        let kind = DecisionKind::Reclassify { class: Class::Suggestion };
        self.decide_on_item(&item(path, source), kind)
    }

    fn decide_on_item(&self, item: &Item, kind: DecisionKind) -> Self {
        self.decide(Subject::Review(item.id.clone()), kind, item.digest(), "It is done.")
    }
}

fn item(path: &str, source: &str) -> Item {
    let path = RepoPath::listed(path);
    let marker = markers(&path, source.as_bytes()).remove(0);
    Item::new(marker.id.clone(), &path, &marker)
}

/// Other decisions, and signatures.
impl Repo {
    /// As `accord allow`. The gate must refuse something in `path` that can be allowed.
    #[track_caller]
    pub(crate) fn allow(&self, path: &str) -> Self {
        let path = RepoPath::listed(path);
        let (content, breaches) = self.digests_to_allow(&path);
        assert!(!breaches.is_empty(), "there is nothing to allow in {path}");
        self.decide(Subject::Path(path), DecisionKind::Allow { breaches }, content, "It is agreed.")
    }

    /// Allows the file as it is, as for a first `accord.toml`, in which nothing is refused.
    pub(crate) fn allow_content(&self, path: &str) -> Self {
        let path = RepoPath::listed(path);
        let (content, _) = self.digests_to_allow(&path);
        let kind = DecisionKind::Allow { breaches: Vec::new() };
        self.decide(Subject::Path(path), kind, content, "It is agreed.")
    }

    /// Records an override of the first wish.
    pub(crate) fn override_wish(&self) -> Self {
        let wish = Expectations::parse(&self.read(WISHES).into(), "AUTH-0001").wishes.remove(0);
        let digest = WishTerms::of(&wish).digest();
        let subject = Subject::Task("AUTH-0001".parse().unwrap());
        self.decide(subject, DecisionKind::Override { wish: wish.id }, digest, "It will do.")
    }

    /// Signs each decision that has no signature.
    pub(crate) fn signed_by(&self, person: Person) -> Self {
        self.paths(DECISIONS).iter().fold(self.clone(), |repo, path| {
            let mut decision: Decision = record::parse(&self.read(path).into()).unwrap();
            let bytes = decision.signed_bytes();
            decision.signature.get_or_insert_with(|| {
                let signature = person.key().sign(NAMESPACE, HashAlg::Sha512, &bytes).unwrap();
                signature.to_pem(LineEnding::LF).unwrap()
            });
            repo.write(path, record::write(&decision))
        })
    }

    fn decide(&self, subject: Subject, act: DecisionKind, digest: Digest, why: &str) -> Self {
        let earlier = self.paths(&format!("{}/", subject.folder())).len();
        let decision = Decision {
            subject,
            sequence: u32::try_from(earlier + 1).unwrap(),
            kind: act,
            digest,
            who: "Ada".into(),
            when: jiff::Timestamp::UNIX_EPOCH,
            why: why.into(),
            via: None,
            signature: None,
        };
        self.write(decision.path().as_str(), record::write(&decision))
    }
}
