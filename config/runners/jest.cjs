// Adds a reporter to jest's settings once they are read. The --reporters flag would replace the project's own.
const { selectedFiles } = require('./records.cjs');

module.exports = function watchJest(jestConfig) {
  const { readConfigs } = jestConfig;
  if (!readConfigs) return false;
  Reflect.set(jestConfig, 'readConfigs', async (...args) => {
    const { globalConfig, configs, ...rest } = await readConfigs(...args);
    const reporters = [...(globalConfig.reporters ?? [['default', {}]]), [require.resolve('./jest-reporter.cjs'), {}]];
    const files = selectedFiles('jest');
    return {
      ...rest,
      globalConfig: {
        ...globalConfig,
        reporters,
        ...(files && { passWithNoTests: true, coverageThreshold: undefined }),
      },
      configs: files ? configs.map((config) => ignoreAllBut(files, config)) : configs,
    };
  });
  return true;
};

function ignoreAllBut(files, config) {
  const others = `^(?!(?:${files.map((file) => file.replace(/[^\w/]/g, '\\$&')).join('|')})$)`;
  return { ...config, testPathIgnorePatterns: [...config.testPathIgnorePatterns, others] };
}
