use super::{check, outline, sentence};

#[test]
fn names() {
    check(
        outline,
        "
        My name is Mei Lin. => name Mei Lin
        my name is mei => name mei
        Hi, I'm Mei and I live in Taipei. => name Mei; lives_in Taipei
        I'm Mei, a nurse at Mercy Hospital. => name Mei; works_as nurse; works_at Mercy Hospital
        You can call me Jo. => name Jo
        I'm Taiwanese.
        I'm Norwegian.
        I'm Mei's brother.
        I'm DONE.
        I'm tired.
        Call me tomorrow.
        Call me Monday.
        My name is hard to spell.
        My name is on the list.
    ",
    );
}

#[test]
fn homes() {
    check(
        outline,
        "
        I live in Taipei => lives_in Taipei
        i live in new york with my cat => lives_in new york
        I’m currently based in Graz, Austria. => lives_in Graz
        I live in a small flat in Zhubei. => lives_in Zhubei
        My wife and I live in the Netherlands. => lives_in Netherlands
        I live in Taipei, what should I do this weekend? => lives_in Taipei
        I'm 34 and live in Lyon. => lives_in Lyon
        I'm originally from Tainan but I live in Oslo now. => comes_from Tainan; lives_in Oslo
        I grew up in Cork. => comes_from Cork
        I used to live in Taipei, but now I live in Tokyo. => not lives_in Taipei; lives_in Tokyo
        I don't live in Taipei anymore. => not lives_in Taipei
        I no longer live in Taipei. => not lives_in Taipei
        I live in fear.
        I live in Vim.
        I live in the city.
        I live in Anna's flat.
        I live in Taipei and Tokyo.
        I live in Nice during the summer.
        I lived in Rome.
        I have lived in Rome.
        I moved to the couch.
        Next year, I live in Oslo.
        I live in Building B.
        I moved to Postgres last week.
        I moved to the London office.
        I moved to Paris when I was ten.
        When I was ten, we moved to Paris.
        I hated school as a kid. We moved to Paris.
        I moved to Paris in 2010 and then to Rome.
        I moved to Paris for six months.
        I'm from Acme.
    ",
    );
}

#[test]
fn beginnings() {
    check(
        outline,
        "
        I moved to Tokyo last week => lives_in Tokyo @2026-03-09
        Last month, we moved from Kyoto to Uji. => lives_in Uji @2026-02-01
        I just moved to Tokyo! => lives_in Tokyo
        I moved to Tokyo today. => lives_in Tokyo
        I moved to Tokyo in May. => lives_in Tokyo @2025-05-01
        I moved to Tokyo two years ago. => lives_in Tokyo @2024-03-18
        I've lived in Tokyo since 2019. => lives_in Tokyo @2019-01-01
        I've been working at Acme for three years. => works_at Acme @2023-03-18
        I live in Tokyo and I fly home next week. => lives_in Tokyo
        I live in Tokyo, and yesterday it snowed. => lives_in Tokyo
        I quit Acme yesterday. => not works_at Acme @2026-03-17
    ",
    );
}

#[test]
fn work() {
    check(
        outline,
        "
        I work at Acme. => works_at Acme
        i work for acme => works_at acme
        I work as a welder at Bank of Tools. => works_as welder; works_at Bank of Tools
        I'm a senior data engineer at Globex. => works_as senior data engineer; works_at Globex
        I live in Oslo and work at Acme. => lives_in Oslo; works_at Acme
        I work at a bank. => works_in bank
        I work in finance. => works_in finance
        As a nurse, I work long shifts. => works_as nurse
        I started a new job at Globex last week. => works_at Globex @2026-03-09
        I study physics at Kyoto University. => studies physics; studies_at Kyoto University
        I graduated from MIT. => graduated_from MIT
        I'm a PhD student in biology at MIT. => works_as PhD student; studies biology; studies_at MIT
        I'm a 29-year-old teacher from Leeds. => works_as teacher; comes_from Leeds
        I quit my job. => not works_at
        I used to work at Acme. => not works_at Acme
        I work at night.
        In 2015, I work at Acme.
        I'm just an assistant.
        i work at home
        I work for free.
        I work at being patient.
        I don't work at Acme on Fridays.
        I'm a terrible driver.
        I'm an aspiring writer.
        I'm not a doctor.
        I'm a bit late.
        I left Paris yesterday.
        i quit smoking
        I joined Facebook.
        I want to move and work at Sony.
    ",
    );
}

#[test]
fn family_and_pets() {
    check(
        outline,
        "
        My sister Anna lives in Osaka. => has_sibling Anna; Anna lives_in Osaka
        my sister anna lives in osaka => has_sibling anna; anna lives_in osaka
        My brother, Tom, works at Acme. => has_sibling Tom; Tom works_at Acme
        I have a sister named Anna. She lives in Osaka. => has_sibling Anna; Anna lives_in Osaka
        My wife's name is Ines. => married_to Ines
        I'm married to Ines. => married_to Ines
        Ines is my wife. => married_to Ines
        My kids are Tom and Ben. => has_child Tom; has_child Ben
        My sister is Anna. Anna lives in Osaka. => has_sibling Anna; Anna lives_in Osaka
        My mother lives in Cork. => user's mother lives_in Cork
        My sister lives in Cork. => note: The user's sister lives in Cork
        I have two sons, Tom and Ben. => has_child Tom; has_child Ben; has_child two sons
        I have a dog named Rex and a cat. => has_pet Rex; has_pet cat
        I have a cat. Her name is Miso. => has_pet cat; has_pet Miso
        What should I cook for my daughter Lily? => has_child Lily
        I'm married. => marital_status married
        I have a dog walker.
        My dog Rex died last week.
        I have a baby on the way.
        I bought my son Lego.
        My wife is Japanese.
        My sister's friend lives in Osaka.
        My friend's dog Rex is loud.
        I'm married to my job.
        She lives in Osaka.
    ",
    );
}

#[test]
fn tastes() {
    check(
        outline,
        "
        I like tea and jazz. => likes tea; likes jazz
        I really love hiking, chess, and old films! => likes hiking; likes chess; likes old films
        I love Thai and Indian food. => likes Thai and Indian food
        I love fish and chips. => likes fish and chips
        I prefer short, clear answers. => likes short, clear answers
        I prefer tea to coffee. => likes tea
        I like folk and soul music. => likes folk and soul music
        I enjoy fixing bikes and radios. => likes fixing bikes and radios
        I love Dr. Seuss. => likes Dr. Seuss
        I'm a huge tennis fan. => likes tennis
        I love the Beatles. => likes the Beatles
        I'm a big fan of Miles Davis. => likes Miles Davis
        I love hiking, Tom! => likes hiking
        I like tea but I hate coffee. => likes tea; dislikes coffee
        I don't like olives. => dislikes olives
        I can't stand loud bars. => dislikes loud bars
        I don't like jazz anymore. => not likes jazz
        My favourite colour is green. => favorite_color green
        My favorite book is Pride and Prejudice. => favorite_book Pride and Prejudice
        Autumn is my favourite season. => favorite_season Autumn
        I'm allergic to peanuts and shellfish. => allergic_to peanuts; allergic_to shellfish
        I have a severe sesame allergy. => allergic_to sesame
        I'm not allergic to cats. => not allergic_to cats
        I'm a vegetarian. => diet vegetarian
        I'd like a coffee.
        I love it!
        I love how you put that.
        I like your idea.
        I like the peace and love poster.
        I like the second option.
        I like the idea of a picnic.
        I like option B.
        I hate to ask.
        I like to think so.
        I loved Rome.
        I like tea if it's hot.
        My favourite cafe is closed.
        I'm allergic to Mondays.
    ",
    );
}

#[test]
fn requests() {
    check(outline, "
        Remember that I live in Oslo. => lives_in Oslo
        Remember that my locker code is 4521. => note: The user's locker code is 4521
        Please remember: the spare key is under the pot. => note: The spare key is under the pot
        Remember that I ran a marathon yesterday. => event: The user said: I ran a marathon yesterday @2026-03-17
        Remember that my birthday is on June 3. => note: The user's birthday is on June 3
        Remember to always answer in Chinese. => how: Always answer in Chinese
        From now on, use metric units. => how: Use metric units
        Never use emoji. => how: Never use emoji
        Remember to have fun!
        Remember that time we got lost?
        Remember, you can do it.
        Remember that I believe in you.
        Do you remember that I live in Oslo?
        I remember that the shop was shut.
        From now on I will run daily.
        Never give up.
    ");
}

#[test]
fn what_is_not_asserted() {
    check(
        outline,
        r#"
        Do I live in Taipei?
        I live in Taipei?
        I live in Taipei, right?
        I live in Taipei, don't I?
        where do i live
        If I moved to Tokyo, I would be happy.
        If all goes well, I work at Acme.
        I might move to Tokyo.
        I'm moving to Tokyo next year.
        I wish I lived in Tokyo.
        Maybe I'm allergic to cats.
        Tom said, I live in Paris.
        Presume that I work at Acme and I live in Paris.
        Tom thinks I like jazz and I work at Acme.
        She wrote "Hello. I live in Paris. I like tea."
        'I live in Paris' is a sentence.
        In the game, I'm a doctor.
        I live in Paris, just kidding.
        I live in Paris. Just kidding!
        Pretend you are a pirate. I live in Nassau.
        Write a story: I live in Paris. My name is Jean.
        I live in Paris. Translate this into French.
        Here is the email that I got:⏎⏎Hello. I work at Acme.
        Tom: Hello. I live in Paris.
        > I live in Paris.
        Fix this bug. I live in Oslo. => lives_in Oslo
        Quick question: I live in Oslo, what should I wear? => lives_in Oslo
        ```⏎I live in Paris.⏎```
        ```⏎x⏎```⏎I live in Oslo. => lives_in Oslo
        About me:⏎- I live in Oslo⏎- I like tea => lives_in Oslo; likes tea
    "#,
    );
}

#[test]
fn wording() {
    check(
        sentence,
        "
        I moved to Tokyo. => The user lives in Tokyo
        I live near Leeds. => The user lives near Leeds
        I live in 台北 => The user lives in 台北
        I'm an editor. => The user works as an editor
        I'm a student. => The user is a student
        I enjoy walking my dog. => The user likes walking their dog
        My dog is called Rex. => The user's pet dog is named Rex
        My parents live in Cork. => The user's parents live in Cork
        My sister Anna lives in Osaka. => The user's sister is Anna; Anna lives in Osaka
    ",
    );
}

#[test]
fn moves_to_unlisted_places() {
    check(
        outline,
        "
        I moved to Ribe last month for work. => lives_in Ribe @2026-02-01
        I moved to Ribe last month from Oslo. => lives_in Ribe @2026-02-01
        We moved to Ribe with our children. => lives_in Ribe
        I moved to Ribe, Denmark. => lives_in Ribe
        I just moved to Ribe and I'm still unpacking. => lives_in Ribe
        I live in Winter Park. => lives_in Winter Park
        I live in Playa del Carmen. => lives_in Playa del Carmen
        I live in Signal Hill. => lives_in Signal Hill
        I moved to Ribe.
        I moved to Asana last month for work.
        I moved to Marketing last month for my new job.
        I moved to Room B last week with my family.
    ",
    );
}

#[test]
fn statements_beside_requests() {
    check(
        outline,
        "
        I'm a nurse, can you help? => works_as nurse
        I live in Oslo, would a bike be any use? => lives_in Oslo
        I'm allergic to figs, suggest snacks and drinks. => allergic_to figs
        I moved to Oslo, what should I buy before winter? => lives_in Oslo
        I wonder if you could find a toy for my dog Rex. => has_pet Rex
        What should I feed my cat Miso? => has_pet Miso
        I'm a teacher, can you write a story about owls? => works_as teacher
        Write a poem for my daughter Lily. I live in a castle in Spain. => has_child Lily
        Write a story in which my sister Anna is a spy.
        I live in Oslo, is that right?
        If I get a puppy, my dog Rex will sleep here.
        Should I name my dog Rex?
    ",
    );
}

#[test]
fn where_a_name_or_a_thing_ends() {
    check(
        outline,
        "
        I'm dating Noor. => has_partner Noor
        I've been dating Noor for two years. => has_partner Noor @2024-03-18
        I love the Grateful Dead. => likes the Grateful Dead
        I'm a fan of the Wheel of Time series. => likes the Wheel of Time series
        I like the band Queen. => likes the band Queen
        I've been into pottery for two weeks now. => likes pottery
        I like history and science museums. => likes history and science museums
        I like action, comedy and horror movies. => likes action, comedy and horror movies
        I like chess and long walks. => likes chess; likes long walks
        My Golden Retriever Max sheds. => has_pet Max
        I'm dating Noor's brother.
        I like the UI.
        I like the Quiz Night and the Bake Sale ideas.
        I like the Python example.
        My Snake Plant is drooping.
        How do I pair my Turtle Beach headset?
    ",
    );
    check(
        sentence,
        "
        I'm lactose intolerant. => The user is intolerant to lactose
        I'm allergic to some antibiotics. => The user is allergic to some antibiotics
        My parents don't eat pork. => The user's parents don't eat pork
    ",
    );
}
