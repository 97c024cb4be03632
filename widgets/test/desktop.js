/* global React, ReactDOM, emotion, shell */
// A stand-in for Übersicht: its compiler settings, React and Emotion versions and widget loop, in Chromium.
import { transformFileSync } from "@babel/core";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

const { code } = transformFileSync(path("ubersicht/burgee.jsx"), {
  cwd: path(""),
  presets: [
    ["@babel/preset-env", { targets: { safari: "11" }, modules: "commonjs" }],
    ["@babel/preset-react", { pragma: "html" }],
  ],
});

export const launch = () =>
  chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });

function host(code) {
  const run = (script) =>
    shell(script).then(({ text, failed }) => (failed ? Promise.reject(new Error(text)) : text));
  const widget = {};
  // A widget sees `html` and no global React.
  new Function("exports", "require", "html", "React", code)(widget, () => ({ run }), React.createElement);
  const root = document.querySelector("#widget");
  root.className = emotion.css(widget.className);
  let state = widget.initialState;
  const dispatch = (event) => {
    state = widget.updateState(event, state);
    ReactDOM.render(widget.render(state, dispatch), root);
  };
  ReactDOM.render(widget.render(state, dispatch), root);
  const tick = () =>
    run(widget.command)
      .then(
        (output) => dispatch({ type: "UB/COMMAND_RAN", output }),
        (error) => dispatch({ type: "UB/COMMAND_RAN", error }),
      )
      .then(() => void setTimeout(tick, widget.refreshFrequency));
  return tick();
}

const WALLPAPER = {
  light: "linear-gradient(150deg, #a9cdee, #d9d3f0 55%, #f6dccb)",
  dark: "linear-gradient(150deg, #12304f, #2c2552 55%, #4a2a44)",
};

/** Opens the widget on a home, with the clock stopped at `now`. `errors` collects what the page complains of. */
export async function openDesktop(browser, home, now, colorScheme = "light") {
  const page = await browser.newPage({
    colorScheme,
    viewport: { width: 392, height: 900 },
    deviceScaleFactor: 2,
  });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.clock.setFixedTime(now * 1000);
  await page.exposeFunction("shell", (script) => home.shell(script));
  await page.setContent(`<!doctype html><style>
    html { height: 100%; background: ${WALLPAPER[colorScheme]} } #widget { position: absolute }
    </style><div id="widget"></div>`);
  for (const script of [
    "react/umd/react.development.js",
    "react-dom/umd/react-dom.development.js",
    "emotion/dist/emotion.umd.min.js",
  ]) {
    await page.addScriptTag({ path: path(`node_modules/${script}`) });
  }
  await page.evaluate(host, code);
  return { page, errors };
}
