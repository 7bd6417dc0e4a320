// The development servers of the usual frameworks.

const PORTS: [command: RegExp, port: number][] = [
  [/\b(?:vite|vitepress|react-router|remix vite:dev)\b(?![ \w:]*\bbuild\b|-)/, 5173],
  [/\b(?:next(?! build)|nux[it](?! build)|react-scripts start|docusaurus start)\b/, 3000],
  [/\bastro dev\b/, 4321],
  [/\b(?:ng|ember) serve\b/, 4200],
  [/\bgatsby develop\b/, 8000],
  [/\b(?:vue-cli-service serve|webpack serve|webpack-dev-server|eleventy --serve)\b/, 8080],
  [/\bparcel\b(?! build| watch)/, 1234],
];

/** Nothing if the script starts none of them. */
export function portServedBy(script: string): number | undefined {
  const usual = PORTS.find(([command]) => command.test(script))?.[1];
  return usual && Number(/(?:--port[= ]|\s-p |\bPORT=)(\d+)/.exec(script)?.[1] ?? usual);
}
