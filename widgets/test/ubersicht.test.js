import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, openDesktop } from "./desktop.js";
import { feedNames, loadFeed } from "./feeds.js";
import { BIN_PATH, FEED, Home } from "./home.js";

const browser = await launch();
after(() => browser.close());

async function show(t, feed, { later = 0, scheme } = {}) {
  const home = new Home();
  if (feed) home.write(FEED, JSON.stringify(feed));
  const { page, errors } = await openDesktop(browser, home, (feed?.generated_at ?? 0) + later, scheme);
  t.after(async () => {
    await page.close();
    home.remove();
    assert.deepEqual(errors, []);
  });
  const texts = (selector) => page.locator(selector).allTextContents();
  const until = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
  return { home, page, texts, until };
}

const rgb = (hex) =>
  `rgb(${hex
    .match(/\w\w/g)
    .map((pair) => parseInt(pair, 16))
    .join(", ")})`;

/** The classes of elements that reach outside the card. Clipped text does not count. */
const overflowing = (main) => {
  const card = main.getBoundingClientRect();
  return [...main.querySelectorAll(":not(.where *)")]
    .filter((element) => {
      const box = element.getBoundingClientRect();
      return box.width > 0 && (box.left < card.left || box.right > card.right || box.bottom > card.bottom);
    })
    .map((element) => element.className);
};

for (const name of feedNames) {
  for (const scheme of ["light", "dark"]) {
    test(`the ${name} feed is drawn whole, in ${scheme}`, async (t) => {
      const feed = loadFeed(name);
      const { page, texts } = await show(t, feed, { scheme });
      const shown = feed.sessions.slice(0, 7);
      const names = await texts(".name");
      assert.equal(names.length, shown.length);
      for (const [index, { title, label, state, waiting_for, reply_end }] of shown.entries()) {
        const row = page.locator("li").nth(index);
        if (title || label) assert.equal(names[index], title || label);
        if (label) assert.ok((await row.textContent())?.includes(label));
        if (reply_end && state === "done") assert.equal(await row.locator(".said").textContent(), reply_end);
        if (waiting_for && ["permission", "question"].includes(state)) {
          assert.equal(await row.locator(".ask").textContent(), waiting_for);
        }
        const color = await row.locator(".glyph").evaluate((glyph) => getComputedStyle(glyph).color);
        if (feed.colors[state]) assert.equal(color, rgb(feed.colors[state][scheme]));
      }
      const more = feed.counts.total - shown.length;
      assert.deepEqual(await texts(".more"), more ? [`and ${more} more`] : []);
      assert.equal((await texts("h1"))[0].endsWith(" you"), feed.counts.needs_you > 0);
      assert.doesNotMatch((await texts("main"))[0], /undefined|NaN|\bnull\b/);
      assert.deepEqual(await page.locator("main").evaluate(overflowing), []);
      assert.ok((await page.locator("main").boundingBox()).height < 830, "fits a 13-inch screen");
    });
  }
}

test("a failure is named once", async (t) => {
  const { page } = await show(t, loadFeed("crowded"));
  const row = await page.locator("li", { hasText: "Rate limit" }).first().textContent();
  assert.equal(row.match(/rate limit/gi).length, 1);
});

test("a prompt appears while the widget runs, and its timer ticks", async (t) => {
  const { home, page, texts, until } = await show(t, loadFeed("empty"));
  assert.deepEqual(await texts("h1"), ["No sessions"]);
  const feed = loadFeed("permission");
  const { since } = feed.sessions[0];
  await page.clock.setFixedTime((since + 59) * 1000);
  home.write(FEED, JSON.stringify(feed));
  await until("time", "0:59");
  assert.deepEqual(await texts("h1, .name, .where b, .ask"), [
    "1 needs you",
    "Fix the login test",
    "Needs permission",
    "$ cargo test",
  ]);
  await page.clock.setFixedTime((since + 60) * 1000);
  await until("time", "1:00");
});

test("a private feed shows the project and no command", async (t) => {
  const { texts } = await show(t, loadFeed("private"));
  assert.deepEqual(await texts(".name"), ["api"]);
  assert.doesNotMatch((await texts("main"))[0], /cargo|login/);
});

test("an unknown state is shown by name", async (t) => {
  const { texts } = await show(t, loadFeed("future"));
  assert.deepEqual(await texts(".glyph, .where b"), ["•", "Deep review"]);
});

for (const scheme of ["light", "dark"]) {
  test(`a stale feed says so and stops its timers, in ${scheme}`, async (t) => {
    const feed = loadFeed("typical");
    const { page, texts, until } = await show(t, feed, { later: 899, scheme });
    assert.match((await texts("h1"))[0], / you$/);
    await page.clock.setFixedTime(feed.stale_at * 1000);
    await until("h1", "Not updating");
    assert.deepEqual(await texts("header p"), ["Last heard 15m ago. Run burgee doctor."]);
    assert.equal((await texts("time, .meter")).join(""), "");
  });
}

test("an empty feed never goes stale, but its limits go when they reset", async (t) => {
  const feed = loadFeed("empty");
  const limit = (name, resetsIn) => ({
    name,
    percent: 31.5,
    resets_at: feed.generated_at + resetsIn,
    level: "ok",
    runs_out_at: null,
  });
  feed.usage = [
    { agent: "claude", account: "default", windows: [limit("5h", 3600), limit("7d", 3 * 86400)] },
  ];
  const { texts } = await show(t, feed, { later: 86400 });
  assert.deepEqual(await texts("h1, .meter b, .when"), ["No sessions", "7d", "32%", "resets 2d"]);
});

test("each failure to read has its own message, and the widget recovers", async (t) => {
  const { home, texts, until } = await show(t, null);
  assert.deepEqual(await texts("h1"), ["No feed yet"]);
  home.write(FEED, '{"schema":1,"sess');
  await until("header", /Cannot read the feed.*burgee doctor/);
  home.write(FEED, '{"schema":2}');
  await until("h1", "Widget too old");
  home.write(FEED, '{"schema":1}');
  await until("header", /no counts or sessions/);
  rmSync(join(home.path, FEED));
  mkdirSync(join(home.path, FEED));
  await until("header", /Is a directory/);
  rmSync(join(home.path, FEED), { recursive: true });
  home.write(FEED, JSON.stringify(loadFeed("empty")));
  await until("h1", "No sessions");
});

test("markup in any text stays text", async (t) => {
  const feed = loadFeed("permission");
  const markup = '<img src=x onerror="alert(1)"> &amp;';
  for (const field of ["title", "label", "project", "branch", "waiting_for"])
    feed.sessions[0][field] = markup;
  feed.sessions[0].options = [markup];
  feed.problems = [{ source: "template", message: markup }];
  const { page, texts } = await show(t, feed);
  assert.equal((await texts("main"))[0].split(markup).length - 1, 6);
  assert.equal(await page.locator("img").count(), 0);
});

test("a click hands a valid ref, and no other, to burgee jump", async (t) => {
  const feed = loadFeed("permission");
  const [session] = feed.sessions;
  assert.equal(session.ref, `claude/${session.id}`);
  feed.sessions = ["a; echo b", "--help", "a\n", session.ref].map((ref) => ({ ...session, ref }));
  const { home, page, texts, until } = await show(t, feed);
  await page.locator("li").last().click();
  await until(".warning", "Cannot find burgee. Run burgee install.");

  const script = `#!/bin/sh\nprintf '[%s]' "$@" >> calls; cat calls >&2; exit 1\n`;
  home.write(BIN_PATH, `${home.write("it's $burgee", script, 0o755)}\n`);
  for (const row of await page.locator("li").all()) await row.click();
  await until(".warning", session.ref);
  assert.deepEqual(await texts(".warning"), [`[jump][${session.ref}]`]);

  await page.clock.setFixedTime((feed.generated_at + 10) * 1000);
  await page.locator(".warning").waitFor({ state: "detached" });
});

test("rows that share an id jump by ref, one with no ref by id, and what jump says is shown", async (t) => {
  const feed = loadFeed("permission");
  const refs = ["claude/a", "claude/a@box", undefined];
  feed.sessions = refs.map((ref) => ({ ...feed.sessions[0], id: "a", ref }));
  const { home, page, until } = await show(t, feed);
  home.write(BIN_PATH, `${home.write("burgee", '#!/bin/sh\necho "Went to [$2]"\n', 0o755)}\n`);
  for (const [index, ref] of refs.entries()) {
    await page.locator("li").nth(index).click();
    await until(".warning", `Went to [${ref ?? "a"}]`);
  }
  home.write("burgee", "#!/bin/sh\n", 0o755);
  await page.locator("li").first().click();
  await page.locator(".warning").waitFor({ state: "detached" });
});
