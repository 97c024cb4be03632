// usage: BURGEE=PATH node pictures.js DIR [SAMPLE [TEMPLATE [SECONDS_LATER]]]
// Draws the Übersicht widget to DIR/widget-SAMPLE-light.png and -dark.png.
import { join } from "node:path";
import { writeSample } from "./cards.js";
import { launch, openDesktop } from "./desktop.js";
import { Home } from "./home.js";

const [folder, sample = "typical", template = "card", later = 0] = process.argv.slice(2);
const [browser, home] = [await launch(), new Home()];
try {
  const feed = writeSample(home, sample, template);
  for (const scheme of ["light", "dark"]) {
    const { page } = await openDesktop(browser, home, feed.generated_at + Number(later), scheme);
    const { width, height } = await page.locator("#widget").boundingBox();
    await page.setViewportSize({ width: Math.ceil(width) + 48, height: Math.ceil(height) + 48 });
    await page.screenshot({ path: join(folder, `widget-${sample}-${scheme}.png`) });
    await page.close();
  }
} finally {
  await browser.close();
  home.remove();
}
