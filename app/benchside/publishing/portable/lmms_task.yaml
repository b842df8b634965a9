task: "$task"
dataset_path: parquet
dataset_kwargs:
  data_files:
    $split: ../data/$split.parquet
test_split: $split
process_docs: !function utils.$process_docs
output_type: generate_until
doc_to_messages: !function utils.messages
doc_to_visual: !function utils.visuals
doc_to_text: prompt
doc_to_target: !function utils.target
process_results: !function utils.results
# A reply is read whole, with its reasoning and its empty lines.
reasoning_tags: none
generation_kwargs:
  until: []
  max_new_tokens: 4096
  temperature: 0
  do_sample: false
metric_list:
  - {metric: accuracy, aggregation: mean, higher_is_better: true}
$group_metrics
  - {metric: whole_sets, aggregation: !function utils.whole_sets, higher_is_better: true}
  - {metric: submission, aggregation: !function utils.write_submission, higher_is_better: true}
