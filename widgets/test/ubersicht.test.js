import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { burgee, hook, writeSample } from "./cards.js";
import { launch, openDesktop } from "./desktop.js";
import { BIN_PATH, CARD, Home } from "./home.js";

const browser = await launch();
after(() => browser.close());

/** `prepare` fills the home, and may return the feed that says what time it is. */
async function show(t, prepare, scheme) {
  const home = new Home();
  const feed = prepare(home);
  const { page, errors } = await openDesktop(browser, home, feed?.generated_at ?? Date.now() / 1000, scheme);
  const children = [];
  t.after(async () => {
    await page.close();
    await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
    home.remove();
    assert.deepEqual(errors, []);
  });
  const start = (...args) => children[children.push(spawn(burgee, args, { env: home.env })) - 1];
  const texts = (selector) => page.locator(selector).allTextContents();
  const until = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
  return { home, feed, page, start, texts, until };
}

const sample = (name, template) => (home) => writeSample(home, name, template);
const card = (html) => (home) => void home.write(CARD, `<!-- 1 0 -->\n${html}`);

const rgb = (hex) =>
  `rgb(${hex
    .match(/\w\w/g)
    .map((pair) => parseInt(pair, 16))
    .join(", ")})`;

/** The classes of elements that reach outside the card. Clipped text does not count. */
const overflowing = (main) => {
  const card = main.getBoundingClientRect();
  return [...main.querySelectorAll(":not(.where *, .track *)")]
    .filter((element) => {
      const box = element.getBoundingClientRect();
      return box.width > 0 && (box.left < card.left || box.right > card.right || box.bottom > card.bottom);
    })
    .map((element) => element.className);
};

for (const name of ["empty", "typical", "crowded", "awkward"]) {
  for (const [template, scheme] of [
    ["card", "light"],
    ["card", "dark"],
    ["looks/card-compact", "light"],
    ["looks/card-large", "dark"],
  ]) {
    test(`${template} draws the ${name} sample whole, in ${scheme}`, async (t) => {
      const { feed, page, texts } = await show(t, sample(name, template), scheme);
      const shown = feed.sessions.slice(0, 7);
      const names = await texts(".name");
      assert.equal(names.length, shown.length);
      for (const [index, { title, label, state, waiting_for, reply_end }] of shown.entries()) {
        const row = page.locator("li").nth(index);
        assert.equal(names[index], title || label);
        assert.ok((await row.textContent())?.includes(label));
        if (reply_end && state === "done") assert.equal(await row.locator(".said").textContent(), reply_end);
        if (waiting_for && ["permission", "question"].includes(state)) {
          assert.equal(await row.locator(".ask").textContent(), waiting_for);
        }
        const color = await row.locator(".glyph").evaluate((glyph) => getComputedStyle(glyph).color);
        assert.equal(color, rgb(feed.colors[state][scheme]));
      }
      const more = feed.counts.total - shown.length;
      assert.deepEqual(await texts(".more:visible"), more ? [`and ${more} more`] : []);
      assert.equal((await texts("h1"))[0].endsWith(" you"), feed.counts.needs_you > 0);
      assert.doesNotMatch((await texts("main"))[0], /undefined|NaN|\bnull\b|\.hbs/);
      assert.deepEqual(await page.locator("main").evaluate(overflowing), []);
      const { height } = await page.locator("main").boundingBox();
      assert.ok(height < 830 || template.endsWith("large"), "fits a 13-inch screen");
    });
  }
}

test("with a real watcher, a prompt, privacy and a saved template each show", async (t) => {
  const { home, page, start, texts, until } = await show(t, (home) => void home.write(CARD, ""));
  assert.deepEqual(await texts("h1"), ["Nothing to show yet"]);
  home.write(".config/burgee/config.toml", "[alerts]\nenabled = false\n");
  start("watch");
  await until("h1", "No sessions");
  hook(home, "UserPromptSubmit", { prompt: "Fix the login test" });
  hook(home, "PermissionRequest", { tool_name: "Bash", tool_input: { command: "cargo test" } });
  await until("h1", "1 needs you");
  assert.deepEqual(await texts(".name, .where b, .ask"), [
    "Fix the login test",
    "Needs permission",
    "$ cargo test",
  ]);
  const since = Number(await page.locator("time").getAttribute("data-since"));
  await page.clock.setFixedTime((since + 61) * 1000);
  await until("time", "1:01");

  home.exec(burgee, ["config", "set", "widget.private", "true"]);
  await until(".name", "api");
  assert.doesNotMatch(await page.locator("main").innerHTML(), /cargo|login/);
  home.write(".config/burgee/templates/card/header.hbs", "<h1>Mine: {{counts.total}}</h1>");
  await until("h1", "Mine: 1");
});

test("a stale card says so, and shows no counts, timers or limits", async (t) => {
  const { feed, page, texts, until } = await show(t, sample("typical"));
  await page.clock.setFixedTime((feed.generated_at + 179) * 1000);
  await until("time", "5:13");
  assert.deepEqual(await texts(".notice"), []);
  await page.clock.setFixedTime((feed.generated_at + 180) * 1000);
  await until(".notice", "Not updatingLast heard 3m ago. Run burgee doctor.");
  assert.deepEqual(await texts(":is(header, time, .track):visible"), []);
});

test("each failure to read has its own message, and the widget recovers", async (t) => {
  const { home, texts, until } = await show(t, () => {});
  assert.deepEqual(await texts("h1"), ["Nothing to show yet"]);
  home.write(CARD, "<!-- another format -->\n");
  await until("h1", "Widget too old");
  rmSync(join(home.path, CARD));
  mkdirSync(join(home.path, CARD));
  await until(".notice", /Is a directory/);
  rmSync(join(home.path, CARD), { recursive: true });
  writeSample(home, "empty");
  await until("h1", "No sessions");
});

const EVERY_PLACE = `{{#each sessions}}<section>
  <!-- it's {{title}} -->
  <style>#{{id}}::after { content: "{{title}}"; color: {{title}} }</style>
  <p id="{{id}}" title="{{title}}" lang='{{title}}' slot={{title}}>{{title}}</p>
  <a href="{{title}}" STYLE="color: {{title}}"><{{title}}></a>
  <a href="https://example.com/?q={{title}}" onclick="window.seen = '{{title}}'; return false">x</a>
  <script>(window.titles ??= {})["{{id}}"] = "{{title}}"</script>
</section>{{/each}}`;

test("a hostile title stays text in an element, an attribute, a URL, a style and a script", async (t) => {
  const { home, page } = await show(t, () => {});
  const titles = [
    '<img src=x onerror="window.broken=1"> &amp;',
    '" onfocus="window.broken=1" autofocus \' onfocus=\'window.broken=1',
    "javascript:window.broken=1",
    "red; position: fixed } p { display: none } </style><i>",
    "--></script><script>window.broken=1</script>\\",
    "img src=x onerror=window.broken=1 '); window.broken=1; ('",
  ];
  titles.forEach((title, index) => home.exec(burgee, ["report", `s${index}`, "working", `--title=${title}`]));
  const { sessions } = JSON.parse(home.exec(burgee, ["status", "--json"]));
  assert.deepEqual(sessions.map(({ title }) => title).sort(), [...titles].sort());
  await page.goto("about:blank");
  await page.setContent(home.exec(burgee, ["render", "card"]));
  assert.deepEqual((await page.locator(".name").allTextContents()).sort(), [...titles].sort());

  await page.setContent(home.exec(burgee, ["render", "card", "--template", home.write("own", EVERY_PLACE)]));
  for (const { id, title } of sessions) {
    const seen = await page.locator(`#${id}`).evaluate((p) => {
      const [first, second] = p.parentElement.querySelectorAll("a");
      second.click();
      const after = JSON.parse(getComputedStyle(p, "::after").content);
      const query = new URL(second.href).searchParams.get("q");
      return {
        texts: [p.textContent, p.title, p.lang, p.slot, first.textContent.slice(1, -1), after, query],
        scripts: [window.seen, window.titles[p.id]],
        shape: [...p.parentElement.querySelectorAll("*")].map((it) => it.localName + it.attributes.length),
        harmless: [
          first.getAttribute("href"),
          first.style.length,
          getComputedStyle(p).display,
          window.broken,
        ],
      };
    });
    assert.deepEqual(seen, {
      texts: Array(7).fill(title),
      scripts: [title, title],
      shape: ["style0", "p4", "a2", "a2", "script0"],
      harmless: ["#", 0, "block", undefined],
    });
  }
});

test("the preview opens a browser, follows saves, and answers only at its own address", async (t) => {
  const { home, start } = await show(t, () => {});
  const page = await browser.newPage();
  t.after(() => page.close());
  for (const name of ["xdg-open", "open"])
    home.write(`bin/${name}`, '#!/bin/sh\necho "$1" >"$HOME/url"', 0o755);
  home.env.PATH = `${home.path}/bin:${home.env.PATH}`;
  start("template", "preview", "card", "--sample", "typical");
  const url = home
    .exec("timeout", ["30", "sh", "-c", "until [ -s url ]; do sleep 0.1; done; cat url"])
    .trim();
  await page.goto(url);
  await page.frameLocator("iframe").locator("h1", { hasText: "2 need you" }).waitFor();
  home.write(".config/burgee/templates/card/header.hbs", "<h1>Mine</h1>");
  await page.frameLocator("iframe").locator("h1", { hasText: "Mine" }).waitFor();
  assert.equal((await fetch(new URL("/page", url))).status, 404);
});

test("a click hands a valid ref, and no other, to burgee jump", async (t) => {
  const refs = ["a; echo b", "--help", "a\n", "claude/a@box"];
  const rows = refs.map((ref) => `<li data-ref="${ref}"><a href="https://example.com">row</a></li>`);
  const { home, page, texts, until } = await show(t, card(rows.join("")));
  await page.locator("a").last().click();
  await until(".remark", "Cannot find burgee. Run burgee install.");

  const script = `#!/bin/sh\nprintf '[%s]' "$@" >> calls; cat calls >&2; exit 1\n`;
  home.write(BIN_PATH, `${home.write("it's $burgee", script, 0o755)}\n`);
  for (const row of await page.locator("a").all()) await row.click();
  await until(".remark", "claude/a@box");
  assert.deepEqual(await texts(".remark"), ["[jump][claude/a@box]"]);

  await page.clock.setFixedTime(Date.now() + 10_000);
  await page.locator(".remark").waitFor({ state: "detached" });
});

test("a click on a shipped row jumps to its session, and what jump says is shown", async (t) => {
  const { home, feed, page, until } = await show(t, sample("typical"));
  home.write(BIN_PATH, `${home.write("burgee", '#!/bin/sh\necho "Went to [$2]"\n', 0o755)}\n`);
  await page.locator(".name").nth(1).click();
  await until(".remark", `Went to [${feed.sessions[1].ref}]`);
  home.write("burgee", "#!/bin/sh\n", 0o755);
  await page.locator("li").first().click();
  await page.locator(".remark").waitFor({ state: "detached" });
});
