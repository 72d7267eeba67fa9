use memwell::{ErrorKind, FactsRequest, Memwell, NewMemory, PageKind, Paging, Space};
use memwell_testkit::{Database, on_both_databases};

use crate::support::*;

type Listed = (Vec<String>, Option<String>);

fn default_space(store: &Memwell) -> Space {
    store.space(Default::default())
}

fn names<T>(items: Vec<T>, name: impl Fn(T) -> String, next: Option<String>) -> Listed {
    (items.into_iter().map(name).collect(), next)
}

fn facts(store: &Memwell) -> Listed {
    let reply = default_space(store).facts(&FactsRequest::default()).unwrap();
    names(reply.facts, |fact| fact.text, reply.next)
}

const LISTS: [fn(&Memwell) -> Listed; 6] = [
    facts,
    |store| {
        let reply = default_space(store).entities().unwrap();
        names(reply.entities, |entity| entity.name, reply.next)
    },
    |store| {
        let reply = default_space(store).pages(PageKind::Block).unwrap();
        names(reply.pages, |page| page.name, reply.next)
    },
    |store| {
        let reply = default_space(store).sessions().unwrap();
        names(reply.sessions, |session| session.session, reply.next)
    },
    |store| {
        let reply = default_space(store).held(&Default::default()).unwrap();
        names(reply.memories, |memory| memory.text, reply.next)
    },
    |store| {
        let reply = store.list_spaces().unwrap();
        names(reply.spaces, |space| space.name.to_string(), reply.next)
    },
];

on_both_databases! {
    fn the_pages_of_each_list_add_up_to_the_whole(database) {
        let memwell = by_keyword(database);
        for n in 0..5 {
            memwell.state(&format!("Mei likes thing{n}"));
            set_block(&memwell, &format!("block{n}"), "Text");
            memwell.remember(NewMemory::new("Hello").session(format!("session{n}"))).unwrap();
            memwell.remember(web_page(&format!("{INJECTION} {n}"))).unwrap();
            memwell.named(&format!("space{n}")).remember(NewMemory::new("Hello")).unwrap();
        }
        for list in LISTS {
            let (whole, next) = list(&memwell.store);
            assert!(whole.len() >= 5 && next.is_none(), "{whole:?}");
            let mut cursor = None;
            for expected in whole.chunks(2) {
                let (page, next) = list(&memwell.store.paged(Paging::new(2, cursor)));
                assert_eq!(page, expected);
                cursor = next;
            }
            assert_eq!(cursor, None);
        }
    }
}

#[test]
fn a_write_between_two_pages_repeats_and_skips_nothing() {
    let database = Database::sqlite();
    let memwell = by_keyword(&database);
    for thing in ["bees", "dogs", "figs", "hats"] {
        memwell.state(&format!("Mei likes {thing}"));
    }
    let (before, _) = facts(&memwell.store);
    let (mut listed, next) = facts(&memwell.store.paged(Paging::new(2, None)));
    memwell.state("Ann likes ants");
    listed.extend(facts(&memwell.store.paged(Paging::new(9, next))).0);
    listed.retain(|fact| !fact.starts_with("Ann"));
    assert_eq!(listed, before);

    let foreign = memwell.store.paged(Paging::new(2, Some("17".into())));
    assert_eq!(default_space(&foreign).entities().unwrap_err().kind(), ErrorKind::Invalid);
}
