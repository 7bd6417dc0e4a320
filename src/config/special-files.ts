// Files that steer agents or CI.

export const AGENT_INSTRUCTIONS: string[] = [
  '**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md',
  '**/{.claude,.agents,.cursor,.cursorrules}',
  '.github/copilot-instructions.md',
];

/** These can make an agent run a command as it starts. */
export const AGENT_SETTINGS: string[] = [
  '.acpxrc.json',
  '.mcp.json',
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex',
  '.gemini',
  '.opencode',
  'opencode.json',
  'opencode.jsonc',
];

export const OUTSIDE_CI: string[] = [
  '.circleci',
  '.buildkite',
  '.woodpecker',
  '.woodpecker.yml',
  '.drone.yml',
  '.travis.yml',
  'azure-pipelines.yml',
  'Jenkinsfile',
];

export const WORKFLOW_FOLDERS: string[] = ['.github/workflows', '.gitea/workflows', '.forgejo/workflows'];
