/** A scripted verdict, with the prompt's id. Its `accepts` stands for the prompt's doubts of some kinds. */
export function answerTo(prompt, { accepts, ...verdict }) {
  const { kinds = [], about = '', ...grounds } = accepts ?? {};
  const doubts = [...prompt.matchAll(/^Doubt ((\w+)-\d+): (.*)/gm)];
  const accepted = doubts.flatMap(([, doubt, kind, text]) =>
    kinds.includes(kind) && text.includes(about) ? { doubt, ...grounds } : [],
  );
  return { reviewId: prompt.trim().split('Review-Id: ').at(-1), accepted, ...verdict };
}
