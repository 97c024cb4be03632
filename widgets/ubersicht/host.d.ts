// What Übersicht gives a widget.

declare module "uebersicht" {
  /** Runs a bash script; rejects with its standard error when that comes first. */
  export function run(script: string): Promise<string>;
}

declare namespace JSX {
  interface IntrinsicElements {
    [tag: string]: object;
  }
  interface IntrinsicAttributes {
    key?: string | number;
  }
}
