export async function backlog(): Promise<number> {
  throw new Error('backlog is not built yet');
}
