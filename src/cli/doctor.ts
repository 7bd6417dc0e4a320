export async function doctor(): Promise<number> {
  throw new Error('doctor is not built yet');
}
