select 1 from orders where day = '{{ ds }}'
