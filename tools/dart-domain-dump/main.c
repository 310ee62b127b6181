/* dart-domain-dump: prints the locality tree of a job. */
#include "internal/cli.h"
#include "render.h"
#include "source.h"

static dart_ret_t (*const renderers[])(const dump_view_t *view) = {[DUMP_TEXT] = dump_render_text,
                                                                   [DUMP_JSON] = dump_render_json,
                                                                   [DUMP_SVG] = dump_render_svg,
                                                                   [DUMP_HTML] = dump_render_html};

/* Returns the exit status. */
static int show(const dart_job_t *job, const dump_options_t *options) {
  dump_view_t view;
  dart_ret_t result = dump_view_open(&view, job, options);
  if (result == DART_OK && options->save_path)
    result = dart_job_save(job, options->save_path);
  if (result == DART_OK)
    result = renderers[options->form](&view);
  const int status = cli_finish_check(result, options->checks ? view.diagnosis : NULL);
  dump_view_close(&view);
  return status;
}

static int run(const dump_options_t *options) {
  dump_source_t source;
  const dart_ret_t opened = dump_source_open(&source, options);
  if (source.is_silent)
    return dump_source_close(&source, CLI_EXIT_REFUSED);
  return dump_source_close(&source,
                           opened == DART_OK ? show(source.job, options) : cli_finish(opened));
}

int main(int argc, char **argv) {
  cli_start("dart-domain-dump");
  dump_options_t options;
  const dart_ret_t parsed = dump_options_parse(&options, argc, argv);
  const int status = parsed == DART_OK && !options.is_done ? run(&options) : cli_finish(parsed);
  dump_options_release(&options);
  return status;
}
