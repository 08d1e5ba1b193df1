echo "{{ task.email }}"
