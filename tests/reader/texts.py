"""Two short course texts, written for these tests."""

ISLAND = """# The lighthouse

The lighthouse on Skerry Point was built in 1887 by Edith Calloway. It is 41 metres tall, and its lamp burns
paraffin. The keeper winds the clockwork every four hours.

# The storm

One November night a storm broke the lamp. Mira Holt, the keeper's daughter, lit a bonfire on the cliff,
because the fishing boats could not find the harbour in the dark. All nine boats came home safely. The next
morning the fishermen brought her a silver bell, and Mira blushed and smiled.

# Seabirds

Puffins nest in burrows on the northern slope. They feed their chicks on sand eels.
"""

KOREAN = """# 등대

바위섬 등대는 1908년에 김도윤이 세웠다. 등대의 높이는 26미터이다.
김도윤은 고깃배가 암초에 자주 부딪혔기 때문에 등대를 세웠다.

# 바닷새

괭이갈매기는 섬의 북쪽 절벽에 둥지를 튼다. 새끼에게는 멸치를 먹인다.
"""
