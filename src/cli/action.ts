export async function action(): Promise<number> {
  throw new Error('action is not built yet');
}
