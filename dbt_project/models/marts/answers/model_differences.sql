{{ with_precisions(ref('int_model_differences')) }}
