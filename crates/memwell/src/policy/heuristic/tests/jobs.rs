use super::{check, outline};

#[test]
fn in_english() {
    check(outline, "
        I'm currently working as a sommelier. => works_as sommelier
        In my job as a paralegal, I read a lot. => works_as paralegal
        I love my role as a data analyst at Globex. => works_as data analyst; works_at Globex
        I'm an associate at Globex. => works_as associate; works_at Globex
        I'm the head of sales at Globex. => works_as head of sales; works_at Globex
        I'm a designer on the maps team at Globex. => works_as designer; works_at Globex
        I've been with Globex Corp for six years. => works_at Globex Corp @2020-03-18
        I've been at Nvidia since 2021. => works_at Nvidia @2021-01-01
        I joined Siemens last month. => works_at Siemens @2026-02-01
        I joined a startup called Initech. => works_at Initech
        I joined Globex last month as a tester. => works_at Globex @2026-02-01; works_as tester @2026-02-01
        I've got a new job at Globex! => works_at Globex
        I switched jobs and now work at Globex. => works_at Globex
        As an architect, I draw all day. => works_as architect
        As a teacher, how can I save time? => works_as teacher
        I'm a bus driver. => works_as bus driver
        I've been with Tom for six years.
        I've been with Vodafone for six years.
        I've been with Samsung for six years.
        I've been at Nvidia for two hours.
        I'm done with my job at Globex.
        I joined Toastmasters.
        I got a job offer at Globex.
        I'm a regular at Starbucks.
        I miss my job as a waiter.
        My job as a waiter taught me patience.
        My new job as a chef starts next week.
        My role as a judge in the contest is small.
        As a waiter, I earned little.
        As a doctor, what would you do?
        As an editor, I want drafts so that nothing is lost.
        I'm a doctor's assistant.
        I'm a nurse in the school play.
        I'm a defensive driver.
        I'm a visual planner.
        I'm an excellent teacher.
        I'm a forgetful manager.
    ");
}

#[test]
fn in_chinese() {
    check(
        outline,
        "
        我換工作了，現在在緯創上班 => works_at 緯創
        我换了工作，现在在美团上班 => works_at 美团
        我加入了青禾公司 => works_at 青禾公司
        我上個月跳槽到緯創 => works_at 緯創 @2026-02-01
        我從華碩跳槽到緯創當工程師了 => works_at 緯創; works_as 工程師
        我加入了吉他社
        我加入了新公司
        我想加入青禾公司
        我下個月跳槽到緯創
    ",
    );
}
