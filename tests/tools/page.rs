//! The page of a study, in Chromium.

use serde_json::json;

use crate::browser::{Browser, ENTER, RIGHT};
use crate::support::Repo;

const BACKGROUND: &str = "getComputedStyle(document.body).backgroundColor";
const FITS: &str = "document.documentElement.scrollWidth <= screen.width";
const OPEN_ALL: &str = "document.querySelectorAll('details').forEach(it => it.open = true)";

fn study(tasks: usize) -> Repo {
    let repo = Repo::for_records();
    repo.store_set("set", tasks, "plain", "FPF", json!({"cost": 0.2}));
    repo.store_set("set", tasks, "reviewed", "PPV", json!({"cost": 0.5, "review": "pass"}));
    repo.orbi(&["compare", "plain", "reviewed"]).run().says("points");
    repo
}

fn open(repo: &Repo) -> Browser {
    repo.orbi(&["report", "--html", "page.html"]).run().exits(0);
    Browser::open(&repo.dir().join("page.html"))
}

#[test]
fn it_follows_the_theme_and_fits_a_phone() {
    let browser = open(&study(8));
    let backgrounds = [(1280, "light"), (1280, "dark"), (360, "light")].map(|(width, scheme)| {
        browser.become_screen(width, scheme);
        browser.screenshot(&format!("page-{width}-{scheme}"));
        browser.read(OPEN_ALL);
        assert_eq!(browser.read(FITS), true, "at {width} pixels");
        browser.read(BACKGROUND)
    });
    let cut_off = "[...document.querySelectorAll('.stacks td')].some(it => it.getBoundingClientRect().right > 360)";
    assert_eq!(browser.read(cut_off), false);
    assert_ne!(backgrounds[0], backgrounds[1]);
    assert_eq!(browser.complaints(), json!([]));

    browser.tab_to("[name=theme]");
    [RIGHT; 2].into_iter().for_each(|key| browser.press(key));
    assert_eq!(browser.read(BACKGROUND), backgrounds[1]);
}

#[test]
fn the_keyboard_alone_reaches_a_patch_and_a_transcript_and_gets_past_a_long_grid() {
    let browser = open(&study(100));
    browser.tab_to(".skip");
    browser.press(ENTER);
    browser.tab_to("#history *");

    browser.read("document.querySelector('.skip').focus()");
    browser.tab_to(".mark.fail");
    let shows = |text: &str| browser.read(&format!("document.body.innerText.includes({text:?})")) == true;
    assert!(!shows("+the patch"));
    browser.press(ENTER);
    assert!(shows("+the patch") && shows("test plain 1") && !shows("the transcript"));
    browser.tab_to(":target details:not([open]) > summary");
    browser.press(ENTER);
    assert!(shows("the transcript"));
}

#[test]
fn what_users_and_agents_wrote_is_shown_as_text() {
    let browser = open(Repo::for_records().store_lively_runs());
    browser.become_screen(360, "light");
    browser.read(OPEN_ALL);
    assert_eq!(browser.read("document.querySelectorAll('img, script').length"), 0);
    let patch = browser.read("document.querySelector('pre').textContent");
    assert!(patch.as_str().unwrap().contains("</pre><script>alert(1)</script>"), "{patch}");
    assert_eq!((browser.read(FITS), browser.complaints()), (json!(true), json!([])));
}
