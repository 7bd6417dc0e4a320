export async function logs(): Promise<number> {
  throw new Error('logs is not built yet');
}
