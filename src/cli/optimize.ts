export async function optimize(): Promise<number> {
  throw new Error('optimize is not built yet');
}
