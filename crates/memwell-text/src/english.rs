//! English words: which say nothing by themselves, and which are forms of one another.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: &str = "a about above after again against all also am an and any are as at be
    because been before being below between both but by can could d did do does doing done down
    during each ever few for from further had has have having he her here hers herself him himself
    his how i if in into is it its itself just ll m many may me might more most much must my myself
    no nor not now of off on once only or other our ours ourselves out over own please re s same
    shall she should so some such t than that the their theirs them themselves then there these
    they this those through to too under until up us ve very was we were what when where which
    while who whom whose why will with would you your yours yourself yourselves";

/// Each base form with the forms that no suffix rule leads back from. Forms that are words of
/// their own as often (left, saw, rose) are not here.
const IRREGULAR: &str = "become:became begin:began,begun break:broke,broken bring:brought
    build:built buy:bought catch:caught child:children choose:chose,chosen come:came deal:dealt
    draw:drew,drawn drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed
    feel:felt fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten
    freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung
    hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt lend:lent
    lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid ride:rode,ridden run:ran
    say:said see:seen seek:sought sell:sold send:sent shoot:shot show:shown sing:sang,sung sit:sat
    sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam,swum
    take:took,taken teach:taught tell:told think:thought throw:threw,thrown tooth:teeth
    understand:understood wake:woke,woken wear:wore,worn wife:wives win:won woman:women
    write:wrote,written";

static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let entries = IRREGULAR.split_whitespace().filter_map(|entry| entry.split_once(':'));
    entries.flat_map(|(base, forms)| forms.split(',').map(move |form| (form, base))).collect()
});

pub(super) fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    WORDS.contains(word)
}

/// What all forms of a lower-case word have in common.
pub(super) fn stem(word: &str) -> std::borrow::Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(BASES.get(word).unwrap_or(&word))
}

/// Whether a lower-case word can follow a sentence's subject in the third person: "called",
/// "likes" and "is" can, and the "do" of "Will do" or the "the" of "Mark the date" can't.
pub(super) fn follows_a_subject(word: &str) -> bool {
    const HELPERS: &str = "and or is was has had does did can could will would should may might \
        must also just never always still";
    let is_inflected = word.ends_with('s') || word.ends_with("ed") || BASES.contains_key(word);
    is_inflected && !is_stop_word(word) || HELPERS.split(' ').any(|known| known == word)
}
