//! The names of jobs.

use super::phrase::Phrase;
use super::vocabulary::is_function_word;
use crate::policy::heuristic::word_set::WordSet;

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
     carer cleaner landscaper tailor jeweler sculptor composer choreographer lead president",
);

/// With one of these, it is a hope, a pastime or a judgement.
static NOT_A_JOB: WordSet = WordSet::new(
    "aspiring future former ex would-be wannabe budding amateur hobby hobbyist beginner novice \
     casual avid good great bad terrible awful poor better decent slow fast quick hard big huge \
     natural born careful safe nervous confident pet dog cat home car house proud volunteer fake \
     free new",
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
    let is_vague = length == 1 && title.starts("assistant|agent|associate|worker|specialist|lead");
    (ends && !is_vague && length <= 5 && !title.has_any(&NOT_A_JOB)).then(|| rest.take(length))
}

pub(super) fn is_student(title: Phrase) -> bool {
    title.skip(title.len().saturating_sub(1)).starts("student|undergraduate|freshman|sophomore")
}
