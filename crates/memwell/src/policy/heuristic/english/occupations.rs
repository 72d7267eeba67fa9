//! The names of jobs.

use super::names;
use super::phrase::{Phrase, Word};
use super::vocabulary::is_function_word;
use crate::policy::heuristic::word_set::{WordSet, is_among};

/// Words that are as often a pastime ("runner", "cook", "gardener") are left out.
static OCCUPATIONS: WordSet = WordSet::new(
    "accountant actor actress actuary administrator adviser advisor agent analyst animator architect \
     artist assistant associate attendant attorney auditor banker barber barista bartender \
     bookkeeper broker carpenter cashier ceo cfo chef chemist clerk coach consultant contractor \
     coordinator copywriter counsellor counselor cto curator dentist designer dev developer \
     dietitian diplomat director doctor driver economist editor educator electrician engineer \
     entrepreneur executive farmer filmmaker firefighter florist founder co-founder cofounder \
     freelancer hairdresser historian homemaker housewife illustrator inspector instructor intern \
     interpreter janitor journalist judge lawyer lecturer librarian manager marketer mathematician \
     mechanic midwife musician nanny novelist nurse nutritionist officer optometrist owner \
     paralegal paramedic pastor pediatrician pharmacist photographer physician physicist \
     physiotherapist pilot planner plumber postdoc practitioner principal producer professor \
     programmer psychiatrist realtor receptionist recruiter reporter representative researcher \
     salesman salesperson scientist secretary soldier specialist statistician strategist student \
     stylist supervisor surgeon teacher technician tester therapist trader trainer translator tutor \
     undergraduate vet veterinarian waiter waitress welder worker writer freshman sophomore \
     solicitor barrister physio anesthetist psychotherapist surveyor machinist sysadmin caregiver \
     carer cleaner landscaper tailor jeweler sculptor composer choreographer lead president \
     head vp coo chief sre pm cpa hygienist radiographer sommelier concierge courier dispatcher \
     underwriter appraiser buyer merchandiser operator controller treasurer linguist archivist \
     conservator lifeguard guard ranger detective chiropractor optician orthodontist beautician \
     esthetician butcher locksmith roofer foreman steward stewardess teller publicist columnist \
     correspondent videographer cinematographer screenwriter apprentice trainee rep",
);

/// With one of these, it is a hope, a pastime or a judgement.
static NOT_A_JOB: WordSet = WordSet::new(
    "aspiring future former ex would-be wannabe budding amateur hobby hobbyist beginner novice \
     casual avid good great bad terrible awful poor better decent slow fast quick hard big huge \
     natural born careful safe nervous confident pet dog cat home car house proud volunteer fake \
     free new excellent amazing awesome fantastic brilliant okay ok average mediocre lousy horrible \
     competent capable skilled talented gifted strong weak lazy messy sloppy reckless cautious \
     anxious patient impatient strict tough harsh fair lenient keen passionate enthusiastic \
     efficient effective organized organised disorganized meticulous diligent prolific reluctant \
     lucky pretty fairly best worst worse perfect useless hopeless obsessive compulsive regular",
);

/// With most words before them, these say how somebody drives or writes.
const DOERS: &str = "driver|writer|planner|worker|judge|buyer|operator|guard|head|chief|controller";

/// The words that make one of those a job.
static TRADES: WordSet = WordSet::new(
    "bus truck lorry taxi cab delivery train tram van ambulance forklift rideshare freelance \
     professional full-time part-time technical content staff grant science travel food sports \
     medical copy ux senior junior lead principal financial wedding event urban city town media \
     production demand social factory construction office care healthcare health farm warehouse \
     retail youth postal support aid government district federal court circuit machine crane plant \
     camera security prison department fire police traffic fashion",
);

/// Takes the title of a job, such as "senior data engineer".
pub(super) fn title<'a>(rest: &mut Phrase<'a>) -> Option<Phrase<'a>> {
    let mut after = *rest;
    let words = after.take_while(|word| !is_function_word(word) || word.raw == "IT");
    let is_job = |word: &str| OCCUPATIONS.has(word) || word.ends_with("ologist");
    let length = words.words.iter().rposition(|word| is_job(word.text))? + 1;
    // In "a teacher training course", the job only describes the noun after it.
    let ends = words.words.get(length).is_none_or(|word| {
        word.is(
            "working|living|based|studying|looking|trying|specializing|specialising|majoring|named",
        )
    });
    let title = words.head(length);
    let length = length + remit(title, rest.skip(length));
    let mut employer = rest.skip(length);
    let is_placed = employer.eat("at") && names::proper(&mut employer).is_some();
    let is_vague = length == 1
        && title.starts(
            "assistant|agent|associate|worker|specialist|lead|head|chief|buyer|\
             operator|guard|controller|rep|pm|apprentice|trainee",
        )
        && !is_placed;
    // A doctor's assistant is no doctor, and nor is one in the school play.
    let next = rest.skip(length);
    let is_another = next.starts("'s")
        || next.starts("in") && next.unbroken().contains("play|musical|movie|story|skit");
    (ends && !is_vague && !is_another && title.len() <= 5 && !is_a_judgement(title))
        .then(|| rest.take(length))
}

/// The length of the "of sales" of "head of sales".
fn remit(title: Phrase, after: Phrase) -> usize {
    let has_remit = is_among(title.last(), "head|director|vp|president|professor|chief|manager");
    let Some(mut rest) = after.after("of").filter(|_| has_remit) else { return 0 };
    let field = rest.take_while(|word| !is_function_word(word));
    if (1..=3).contains(&field.len()) && rest.starts("at") { field.len() + 1 } else { 0 }
}

fn is_a_judgement(title: Phrase) -> bool {
    let says_how = match title.words {
        [.., modifier, noun] if noun.is(DOERS) => {
            !TRADES.has(modifier.text)
                && !modifier.is_capitalised()
                && !modifier.text.ends_with("-old")
        }
        _ => false,
    };
    let is_praise = |word: &Word| {
        ["ful", "less", "ous"].iter().any(|it| word.text.ends_with(it))
            && !word.is("wireless|infectious|autonomous")
    };
    says_how || title.has_any(&NOT_A_JOB) || title.words.iter().any(is_praise)
}

pub(super) fn is_student(title: Phrase) -> bool {
    title.skip(title.len().saturating_sub(1)).starts("student|undergraduate|freshman|sophomore")
}
