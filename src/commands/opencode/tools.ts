// The four tools as the model sees them, and what passes between the plugin and the process that carries them out.
import * as z from 'zod';

const globs = z.array(z.string());

export const TOOLS = {
  init_experiment: {
    description:
      'Starts a campaign of experiments and measures its baseline, or resumes the latest one if called with no arguments.',
    args: {
      goal: z.string().optional().describe('What to improve, in a sentence.'),
      name: z.string().optional().describe('A short slug for the branch and the archive.'),
      harness: z
        .string()
        .optional()
        .describe('The command that prints the metric. Default: score.sh, autoresearch.sh or .auto/measure.sh.'),
      holdout: z
        .string()
        .optional()
        .describe('Only if the user names one: a second command for the same metric. Never run or read it yourself.'),
      compare: z.string().optional().describe('Only if the user names one: a command whose output must not change.'),
      metric: z.string().optional().describe('Which metric to improve, if the harness prints several.'),
      direction: z.enum(['lower', 'higher']).optional().describe('Which way is better. Required for a new campaign.'),
      scope: globs.optional().describe('Globs for the files that may change. Required for a new campaign.'),
      offLimits: globs.optional().describe('Globs for files inside the scope that may not.'),
      hide: globs.optional().describe('Globs for files that the user wants kept from you. Never read them.'),
      constraints: z.array(z.string()).optional().describe('Limits on other metrics, such as "memory <= 1.2x".'),
      evidence: z.enum(['long', 'default', 'short', 'single']).optional().describe('Only if the user asks for it.'),
      iterations: z.number().optional().describe('Stop after this many experiments.'),
      time: z.string().optional().describe('Stop after this long, such as 2h.'),
    },
  },
  run_experiment: {
    description:
      "Checks the edits in the campaign's working directory, runs the gates, and measures them against the best so far.",
    args: { description: z.string().optional().describe('What you tried, in one line.') },
  },
  log_experiment: {
    description:
      'Ends the measured experiment: commits it or rolls it back. A keep is refused unless the measurement supports it.',
    args: {
      status: z.enum(['keep', 'discard']).describe('You may discard a gain that is not worth its complexity.'),
      description: z.string().optional().describe('What you tried, in one line.'),
    },
  },
  update_notes: {
    description: 'Saves ideas and lessons for later experiments. They survive compaction and restarts.',
    args: {
      text: z.string(),
      replace: z.boolean().optional().describe('Replace the notes with this text, in place of adding it.'),
    },
  },
} as const;

export type ToolName = keyof typeof TOOLS;
export type Arguments<Name extends ToolName> = z.infer<z.ZodObject<(typeof TOOLS)[Name]['args']>>;

export interface ToolCall {
  tool: ToolName;
  args: unknown;
  directory: string;
  /** The campaign that this session works on. */
  name?: string | undefined;
}

export const replySchema = z.object({
  /** The tool's answer. */
  text: z.string(),
  name: z.string().optional(),
  /** Where the loop stands, for the system prompt. Absent after an error, which changes nothing. */
  state: z.string().optional(),
  isOver: z.boolean().optional(),
});

export type ToolReply = z.infer<typeof replySchema>;
