// usage: node pictures.js DIR [FEED...]
// Draws the Übersicht widget to DIR/widget-FEED-light.png and -dark.png. "stale" is the typical feed, later.
import { join } from "node:path";
import { launch, openDesktop } from "./desktop.js";
import { feedNames, loadFeed } from "./feeds.js";
import { FEED, Home } from "./home.js";

const [folder, ...chosen] = process.argv.slice(2);
const [browser, home] = [await launch(), new Home()];
try {
  for (const name of chosen.length ? chosen : [...feedNames, "stale"]) {
    const feed = loadFeed(name === "stale" ? "typical" : name);
    home.write(FEED, JSON.stringify(feed));
    for (const scheme of ["light", "dark"]) {
      const { page } = await openDesktop(
        browser,
        home,
        feed.generated_at + (name === "stale" ? 1500 : 0),
        scheme,
      );
      const { height } = await page.locator("main").boundingBox();
      await page.setViewportSize({ width: 392, height: Math.ceil(height) + 48 });
      await page.screenshot({ path: join(folder, `widget-${name}-${scheme}.png`) });
      await page.close();
    }
  }
} finally {
  await browser.close();
  home.remove();
}
