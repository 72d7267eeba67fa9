//! Relatives, friends and pets.

use super::names;
use super::phrase::{Phrase, Word};
use super::predicate::Predicate;
use super::vocabulary::{ADVERBS, TIME, is_function_word, is_number};
use crate::policy::heuristic::finding::{Context, Finding, Kin, Polarity};
use crate::policy::heuristic::word_set::WordSet;

static KINDS: [(&str, WordSet); 8] = [
    ("married_to", WordSet::new("wife husband spouse hubby")),
    ("has_partner", WordSet::new("partner girlfriend boyfriend fiance fiancee")),
    (
        "has_child",
        WordSet::new("son daughter child children kid baby toddler stepson stepdaughter twin"),
    ),
    ("has_sibling", WordSet::new("sister brother sibling stepsister stepbrother")),
    ("has_parent", WordSet::new("mother father mom mum dad parent")),
    (
        "has_relative",
        WordSet::new(
            "grandmother grandfather grandma grandpa aunt uncle cousin niece nephew grandson \
             granddaughter grandchildren grandkid mother-in-law father-in-law sister-in-law brother-in-law",
        ),
    ),
    ("knows", WordSet::new("friend colleague coworker co-worker boss roommate neighbor neighbour")),
    (
        "has_pet",
        WordSet::new(
            "pet dog cat puppy puppies pup kitten kitty rabbit bunny hamster parrot budgie cockatiel \
             turtle tortoise goldfish snake gecko lizard ferret horse pig labrador lab retriever \
             poodle beagle corgi husky terrier bulldog pug shepherd dachshund chihuahua collie \
             spaniel shiba tabby",
        ),
    ),
];

/// They are often capitalised when they do mean an animal.
static BREEDS: WordSet = WordSet::new(
    "labrador lab retriever poodle beagle corgi husky terrier bulldog pug shepherd dachshund \
     chihuahua collie spaniel shiba",
);

static DESCRIPTIONS: WordSet = WordSet::new(
    "little big older younger elder oldest eldest youngest twin baby best good close old new dear \
     lovely beautiful wonderful adorable cute sweet small young teenage adult pet rescue black \
     white orange brown grey gray golden german guinea border siamese persian tabby year years",
);

/// After one of these, a name may be the gift: "I bought my son Lego".
static GIVING: WordSet = WordSet::new(
    "give gave giving buy bought buying get got getting show showed teach taught teaching send \
     sent feed fed feeding read reading call called make made",
);

/// Takes "little sister" or "two cats", and tells whether it is one.
fn kin(rest: &mut Phrase) -> Option<(Kin, bool)> {
    let relation_of = |word: &Word| {
        let forms = [Some(word.text), word.text.strip_suffix('s')];
        KINDS
            .iter()
            .find(|(_, words)| forms.iter().flatten().any(|it| words.has(it)))
            .map(|kind| kind.0)
    };
    let describes =
        |word: &Word| DESCRIPTIONS.has(word.text) || word.text.ends_with("-old") || is_number(word);
    let described = rest.words.iter().take(4).take_while(|word| describes(word)).count();
    let mut at =
        (0..=described).rev().find(|&at| rest.words.get(at).and_then(relation_of).is_some())?;
    at += usize::from(rest.skip(at + 1).starts("puppy|kitten|retriever"));
    let noun = &rest.words[at];
    if noun.is("lab|pig") && at == 0 {
        return None;
    }
    // "My Snake Plant" and "my Brother Printer" are names from their first word on.
    let may_be_brand = relation_of(noun) == Some("has_pet") && !BREEDS.has(noun.text)
        || noun.is("baby|brother|twin");
    let is_titled = |word: &Word| word.is_capitalised() && !is_function_word(word);
    if may_be_brand && is_titled(noun) && rest.words.get(at + 1).is_some_and(is_titled) {
        return None;
    }
    let is_one =
        !(noun.text.ends_with('s') && noun.text != "boss" || noun.text.ends_with("children"));
    let relation = relation_of(noun)?;
    Some((Kin { word: rest.take(at + 1).raw().into(), relation, name: None }, is_one))
}

/// The fact that ties somebody with a name to the speaker.
pub(super) fn link(kin: &Kin) -> Option<Finding> {
    let name = kin.name.as_ref()?;
    let predicate = match kin.is_pet() {
        true => format!("'s pet {} is named {name}", kin.word.trim_start_matches("pet "))
            .replace("pet pet ", "pet "),
        false => format!("'s {} is {name}", kin.word),
    };
    Some(Finding::new(kin.relation, name).worded(predicate))
}

/// Takes the name in "sister Anna" or "sister, Anna,".
fn apposed_name(rest: &mut Phrase, context: &Context) -> Option<String> {
    let mut after = *rest;
    let is_set_off = after.eat(",|(");
    let name = if after.eat("named|called") && !rest.starts("called") {
        names::announced(&mut after)
    } else {
        after = rest.skip(usize::from(is_set_off));
        names::person(&mut after)
    }?;
    let may_be_listener = context.may_address_people
        && (after.words.iter().all(Word::is_mark) || after.starts(",|- i|it|they|he|she|we"));
    let is_closed = (after.is_at_break() || after.starts("'s")) && !may_be_listener;
    if is_set_off && !is_closed
        || name.len() > 1 && names::is_known_place(name)
        || name.has_any(&TIME) && name.len() > 1
    {
        return None;
    }
    after.eat(if is_set_off { ",|)" } else { "," });
    *rest = after;
    Some(name.raw().into())
}

/// "A leash for my dog Max" says who Max is, even in a question.
pub(super) fn named_in_passing(sentence: Phrase, context: &Context) -> Vec<Finding> {
    let named = |(at, tail): (usize, Phrase)| {
        let mut rest = tail.after("my|our")?;
        let (kin, _) = kin(&mut rest).filter(|&(_, is_one)| is_one)?;
        let before = sentence.head(at);
        // In "what should I feed my cat Miso", the gift is the "what".
        let may_be_gift =
            GIVING.has(before.last()) && !rest.starts(",") && !before.contains("what");
        let name = apposed_name(&mut rest, context)?;
        let is_gift = may_be_gift && !rest.starts("a|an|the|some|to");
        link(&Kin { name: Some(name), ..kin }).filter(|_| !is_gift)
    };
    sentence.tails().enumerate().filter_map(named).collect()
}

/// Takes a subject such as "my sister Anna", or a "she" that can only be her.
pub(super) fn subject(rest: &mut Phrase, context: &mut Context) -> Option<Kin> {
    let name = context.referent.as_ref().and_then(|kin| kin.name.as_deref());
    let is_named_again = name.is_some_and(|name| rest.head(1).raw() == name);
    if is_named_again || rest.starts("she|he") {
        *rest = rest.skip(1);
        let kin = context.referent.clone()?;
        context.mentions = context.mentions.max(1);
        return Some(kin);
    }
    let mut after = rest.after("my|our")?;
    let (mut kin, is_one) = kin(&mut after)?;
    if is_one {
        kin.name = apposed_name(&mut after, context).or_else(|| lower_case_name(&mut after));
    }
    if after.starts("'s|and") {
        return None;
    }
    after.eat("who");
    context.mention(kin.clone());
    *rest = after;
    // Of several people, only parents are known by the word alone.
    (is_one || kin.relation == "has_parent").then_some(kin)
}

/// The "anna" of "my sister anna lives in osaka".
fn lower_case_name(rest: &mut Phrase) -> Option<String> {
    let word = rest.words.first()?;
    let is_name = rest.is_in_lower_case_sentence()
        && rest.skip(1).starts("lives|works|moved|loves|likes|hates|studies")
        && !is_function_word(word)
        && !word.is("often|sometimes|seldom|only|usually|rarely|hardly|barely|probably|apparently|kinda|secretly|never|once|almost|nearly");
    is_name.then(|| rest.take(1).raw().into())
}

/// "My sister's name is Anna", "My dog is called Max", "Her name is Anna", "Anna is my sister".
pub(super) fn naming(words: Phrase, context: &mut Context) -> Option<Finding> {
    let mut rest = words;
    let (kin, name) = if rest.eat_any(&["his|her|its name is|'s", "he|she|it is called|named"]) {
        context.mentions = 0;
        (context.referent.clone().filter(|kin| kin.name.is_none())?, names::announced(&mut rest)?)
    } else if rest.eat("my|our") {
        let (kin, _) = kin(&mut rest).filter(|&(_, is_one)| is_one)?;
        let is_announced = rest.eat_any(&["'s name is|'s", "is called|named"]);
        let name = if is_announced {
            names::announced(&mut rest)
        } else {
            rest.eat("is").then(|| names::person(&mut rest))?
        }?;
        let is_adjective = !is_announced && name.first().len() > 6 && name.first().ends_with("ian");
        (!is_adjective).then_some((kin, name))?
    } else {
        let name = names::person(&mut rest).filter(|name| !name.first().ends_with("ing"))?;
        let (kin, _) = rest.eat("is my").then(|| kin(&mut rest))?.filter(|(kin, is_one)| {
            *is_one && !kin.word.ends_with("baby") && kin.relation != "knows"
        })?;
        (kin, name)
    };
    (rest.is_at_break() || rest.starts("and")).then_some(())?;
    let kin = Kin { name: Some(name.raw().into()), ..kin };
    context.mention(kin.clone());
    link(&kin)
}

/// "My kids are Tom and Ben".
pub(super) fn naming_several(words: Phrase) -> Option<Vec<Finding>> {
    let mut rest = words.after("my|our")?;
    let (kin, _) = kin(&mut rest).filter(|&(_, is_one)| !is_one)?;
    rest.eat("names? are named|called?").then_some(())?;
    let mut findings = Vec::new();
    loop {
        let name = Some(names::person(&mut rest)?.raw().into());
        findings.extend(link(&Kin { word: singular(&kin.word), name, ..kin }));
        if !rest.eat_any(&[", and?", "and"]) {
            return (rest.is_at_break() && findings.len() > 1).then_some(findings);
        }
    }
}

pub(super) fn read(predicate: Predicate, context: &mut Context) -> Option<Vec<Finding>> {
    let spouse = predicate.be("married to").or_else(|| predicate.verb("got? married to?"));
    if let Some(mut rest) = spouse {
        let finding = Finding::new("married_to", names::person(&mut rest)?.raw());
        names::ends_a_name(rest).then_some(())?;
        let finding = if predicate.follows_be {
            predicate.state(finding, rest)
        } else {
            predicate.event(finding, rest)
        };
        return Some(vec![finding?]);
    }
    let partner = (predicate.be("dating"))
        .or_else(|| predicate.be("in a relationship with"))
        .or_else(|| predicate.be("engaged to"))
        .or_else(|| predicate.verb("started dating"));
    if let Some(mut rest) = partner {
        let finding = Finding::new("has_partner", names::person(&mut rest)?.raw());
        let has_second = rest.after("and").and_then(|mut it| names::person(&mut it)).is_some();
        (names::ends_a_name(rest) && !has_second).then_some(())?;
        let rule = if predicate.follows_be { Predicate::state } else { Predicate::event };
        return Some(vec![rule(predicate, finding, rest)?]);
    }
    if let Some(rest) = predicate.verb("got divorced") {
        return Some(vec![
            predicate.event(Finding::end_of("married_to"), rest)?.with(Polarity::Ended),
        ]);
    }
    if let Some(mut rest) = predicate.verb("broke up with") {
        let finding = Finding::new("has_partner", names::person(&mut rest)?.raw());
        return Some(vec![predicate.event(finding, rest)?.with(Polarity::Ended)]);
    }
    let mut rest =
        (predicate.verb("have|has|own got?")).or_else(|| predicate.verb("adopted|rescued|got"))?;
    let is_acquired = predicate.rest.starts("adopted|rescued|got");
    let mut findings = Vec::new();
    while let Some(found) = owned(&mut rest, is_acquired, context) {
        findings
            .extend(found.into_iter().filter_map(|finding| predicate.state(finding, rest.head(0))));
        if !rest.eat_any(&[", and?", "and"]) {
            break;
        }
    }
    Some(findings).filter(|findings| !findings.is_empty())
}

/// Takes "a dog named Max" or "two sons, Tom and Ben".
fn owned(rest: &mut Phrase, only_pets: bool, context: &mut Context) -> Option<Vec<Finding>> {
    let start = *rest;
    (rest.eat("a|an|another") || rest.words.first().is_some_and(is_number)).then_some(())?;
    let (kin, is_one) = kin(rest).filter(|(kin, _)| kin.is_pet() || !only_pets)?;
    let described = start.head(start.len() - rest.len());
    let mut after = *rest;
    let is_announced = after.eat_any(&[",? named|called", ",? whose name is"]);
    let mut names = Vec::new();
    if is_announced || after.eat(",|-|(") || is_one {
        while let Some(name) = if is_announced && names.is_empty() {
            names::announced(&mut after)
        } else {
            names::person(&mut after)
        } {
            names.push(name.raw());
            *rest = after;
            if is_one || !after.eat_any(&[", and?", "and"]) {
                break;
            }
        }
    }
    let may_be_listener = context.may_address_people && !is_announced && names.len() == 1;
    if may_be_listener {
        names.clear();
    }
    let word = if is_one { kin.word.clone() } else { singular(&kin.word) };
    let named = |name: &&str| Kin { name: Some(name.to_string()), word: word.clone(), ..kin };
    let mut findings: Vec<_> = names.iter().filter_map(|name| link(&named(name))).collect();
    if is_one {
        context.mention(names.first().map_or_else(|| kin.clone(), named));
    }
    // In "a dog walker" and "a baby on the way" there is no dog and no baby.
    let ends = rest.is_at_break()
        || rest.starts("and|who|that|now|too|anymore|at|aged|last|yesterday|recently|from")
        || ADVERBS.has(rest.first());
    if (names.is_empty() || !is_one)
        && (ends || !names.is_empty())
        && kin.relation != "knows"
        && !matches!(kin.relation, "married_to" | "has_partner")
    {
        let finding = Finding::new(kin.relation, &kin.word);
        findings.push(finding.worded(format!(" has {}", described.raw())));
    }
    Some(findings)
}

/// "Sons" for "two sons" becomes "son".
fn singular(words: &str) -> String {
    match words.rsplit(' ').next().unwrap_or(words) {
        "children" => "child".into(),
        "puppies" => "puppy".into(),
        noun => noun.trim_end_matches('s').into(),
    }
}
