// The script that demo/agent.mjs plays for bench/sandbox.ts. No model is called: the change is one new note.
const requirements = [{ text: 'a note', met: true }];

export const implementer = { 1: { say: 'Added a note.', write: { [`note-${Date.now()}.md`]: 'A note.\n' } } };
export const reviewer = { 1: { verdict: { summary: 'Fine.', changesBehavior: false, requirements, findings: [] } } };
