export async function init(): Promise<number> {
  throw new Error('init is not built yet');
}
