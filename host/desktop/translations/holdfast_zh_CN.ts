<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name>AccountRow</name>
    <message>
        <source>Sign in</source>
        <translation>登录</translation>
    </message>
    <message>
        <source>Sign out</source>
        <translation>退出登录</translation>
    </message>
</context>
<context>
    <name>Accounts</name>
    <message>
        <source>Signed out</source>
        <translation>未登录</translation>
    </message>
    <message>
        <source>Saved for another address</source>
        <translation>已保存的凭据属于另一个地址</translation>
    </message>
    <message>
        <source>Signed in</source>
        <translation>已登录</translation>
    </message>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
</context>
<context>
    <name>AccountsSection</name>
    <message>
        <source>Sign-ins and saved keys are kept in the system keyring, never in a file.</source>
        <translation>登录凭据和密钥保存在系统密钥环中，不会写入文件。</translation>
    </message>
    <message>
        <source>Add an account…</source>
        <translation>添加账号…</translation>
    </message>
    <message>
        <source>Nobody is signed in. Add an account, or paste an API key.</source>
        <translation>尚未登录。请添加账号，或粘贴 API 密钥。</translation>
    </message>
    <message>
        <source>Signing out…</source>
        <translation>正在退出登录…</translation>
    </message>
    <message>
        <source>Sign out</source>
        <translation>退出登录</translation>
    </message>
    <message>
        <source>Sign in</source>
        <translation>登录</translation>
    </message>
</context>
<context>
    <name>Alerts</name>
    <message>
        <source>Note</source>
        <translation>说明</translation>
    </message>
    <message>
        <source>Tip</source>
        <translation>提示</translation>
    </message>
    <message>
        <source>Important</source>
        <translation>重要</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>Caution</source>
        <translation>当心</translation>
    </message>
</context>
<context>
    <name>AppearanceSection</name>
    <message>
        <source>Theme</source>
        <translation>主题</translation>
    </message>
    <message>
        <source>Zoom</source>
        <translation>缩放</translation>
    </message>
    <message>
        <source>Follow the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>What services and tools say is shown in their own words.</source>
        <translation>服务和工具给出的内容按原文显示。</translation>
    </message>
    <message>
        <source>The language changes the next time Holdfast starts.</source>
        <translation>语言将在下次启动 Holdfast 时生效。</translation>
    </message>
</context>
<context>
    <name>ApprovalCard</name>
    <message>
        <source>Approval</source>
        <translation>审批</translation>
    </message>
    <message>
        <source>What would be done</source>
        <translation>将要执行的操作</translation>
    </message>
    <message>
        <source>What would be changed</source>
        <translation>将要更改的内容</translation>
    </message>
    <message>
        <source>There is more than fits: scroll to read it all.</source>
        <translation>内容未显示完，请滚动查看全部。</translation>
    </message>
    <message>
        <source>Deny sends what you have typed as its reason.</source>
        <translation>“拒绝”会把你输入的内容作为理由发送。</translation>
    </message>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Always</source>
        <translation>始终允许</translation>
    </message>
    <message>
        <source>Deny</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>1 of {count}</source>
        <translation>第 1 项，共 {count} 项</translation>
    </message>
    <message>
        <source>Always allow: {rule}</source>
        <translation>始终允许：{rule}</translation>
    </message>
</context>
<context>
    <name>AttachmentChip</name>
    <message>
        <source>Remove {name}</source>
        <translation>移除 {name}</translation>
    </message>
</context>
<context>
    <name>AttachmentChips</name>
    <message>
        <source>That image cannot be read. Save it as a file, and attach the file.</source>
        <translation>无法读取该图片。请先保存为文件，再添加为附件。</translation>
    </message>
    <message>
        <source>Attachments</source>
        <translation>附件</translation>
    </message>
</context>
<context>
    <name>Banner</name>
    <message>
        <source>Notice</source>
        <translation>提示</translation>
    </message>
    <message>
        <source>The end of the server&apos;s log</source>
        <translation>服务日志的末尾</translation>
    </message>
    <message>
        <source>Go on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Go on now</source>
        <translation>立即继续</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>忽略</translation>
    </message>
    <message>
        <source>Your conversations are saved. The end of its log may say why.</source>
        <translation>你的对话均已保存。日志末尾可能记录了原因。</translation>
    </message>
    <message>
        <source>The agent server keeps stopping</source>
        <translation>智能体服务反复停止</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
    <message>
        <source>The agent server does not work with this window</source>
        <translation>智能体服务与此窗口不兼容</translation>
    </message>
    <message>
        <source>Reconnect</source>
        <translation>重新连接</translation>
    </message>
    <message>
        <source>The turn failed</source>
        <translation>本回合失败</translation>
    </message>
    <message>
        <source>The turn was interrupted</source>
        <translation>本回合已中断</translation>
    </message>
    <message>
        <source>Go on from where it stopped, or send a new message.</source>
        <translation>可从中断处继续，或发送新消息。</translation>
    </message>
    <message>
        <source>This folder brings its own hooks</source>
        <translation>此文件夹自带钩子</translation>
    </message>
    <message>
        <source>They stay off until you have looked at them and trusted them.</source>
        <translation>在你查看并信任之前，它们不会运行。</translation>
    </message>
    <message>
        <source>Look at them…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>This folder brings its own MCP servers</source>
        <translation>此文件夹自带 MCP 服务器</translation>
    </message>
    <message>
        <source>They stay off until you have looked at its .mcp.json and trusted it.</source>
        <translation>在你查看并信任它的 .mcp.json 之前，这些服务器不会启动。</translation>
    </message>
    <message>
        <source>Look at it…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>Going on at {time}</source>
        <translation>将于 {time} 继续</translation>
    </message>
    <message>
        <source>If Holdfast is closed or asleep then, it goes on as soon as it is back.</source>
        <translation>如果届时 Holdfast 已关闭或电脑处于睡眠状态，恢复后会立即继续。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>The usage limit is reached</source>
        <translation>已达到用量上限</translation>
    </message>
    <message>
        <source>Go on at {time}</source>
        <translation>在 {time} 继续</translation>
    </message>
    <message>
        <source>Holdfast can go on by itself when it resets.</source>
        <translation>额度重置后，Holdfast 可以自动继续。</translation>
    </message>
    <message>
        <source>The settings need a change</source>
        <translation>需要修改设置</translation>
    </message>
    <message>
        <source>The folder has moved</source>
        <translation>文件夹已被移动</translation>
    </message>
    <message>
        <source>Locate folder…</source>
        <translation>定位文件夹…</translation>
    </message>
    <message>
        <source>{reason} Try again when it has ended.</source>
        <translation>{reason} 请在结束后重试。</translation>
    </message>
    <message>
        <source>Not yet</source>
        <translation>请稍候</translation>
    </message>
    <message>
        <source>The agent server stopped before it answered. Look at the conversation, then try again.</source>
        <translation>智能体服务在应答前停止了。请先查看对话，再重试。</translation>
    </message>
    <message>
        <source>That may not have gone through</source>
        <translation>操作可能未成功</translation>
    </message>
    <message>
        <source>That did not go through</source>
        <translation>操作未成功</translation>
    </message>
    <message>
        <source>Set up a model to begin</source>
        <translation>请先设置模型</translation>
    </message>
    <message>
        <source>Pick one below, or connect another.</source>
        <translation>在下方选择一个，或连接其他模型。</translation>
    </message>
    <message>
        <source>Sign in, add an API key, or run a model on this computer.</source>
        <translation>登录、添加 API 密钥，或在本机运行模型。</translation>
    </message>
    <message>
        <source>Connect a model</source>
        <translation>连接模型</translation>
    </message>
    <message>
        <source>Edit {path}, then send again.</source>
        <translation>请编辑 {path}，然后重新发送。</translation>
    </message>
    <message>
        <source>Open settings</source>
        <translation>打开设置</translation>
    </message>
</context>
<context>
    <name>BrowserPage</name>
    <message>
        <source>Enter this code</source>
        <translation>输入此设备码</translation>
    </message>
    <message>
        <source>Sign in with your browser</source>
        <translation>在浏览器中登录</translation>
    </message>
    <message>
        <source>Open the address on any device, and enter the code there.</source>
        <translation>在任意设备上打开该地址，并输入设备码。</translation>
    </message>
    <message>
        <source>Finish in the tab that has opened. If none has, use this address.</source>
        <translation>请在已打开的标签页中完成登录。若未自动打开，请使用此地址。</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
</context>
<context>
    <name>Causes</name>
    <message>
        <source>key refused</source>
        <translation>密钥被拒绝</translation>
    </message>
    <message>
        <source>no key</source>
        <translation>缺少密钥</translation>
    </message>
    <message>
        <source>quota used up</source>
        <translation>额度已用完</translation>
    </message>
    <message>
        <source>rate limited</source>
        <translation>触发限流</translation>
    </message>
    <message>
        <source>service overloaded</source>
        <translation>服务过载</translation>
    </message>
    <message>
        <source>service error</source>
        <translation>服务出错</translation>
    </message>
    <message>
        <source>connection lost</source>
        <translation>连接断开</translation>
    </message>
    <message>
        <source>timed out</source>
        <translation>超时</translation>
    </message>
    <message>
        <source>certificate problem</source>
        <translation>证书有问题</translation>
    </message>
    <message>
        <source>request refused</source>
        <translation>请求被拒绝</translation>
    </message>
    <message>
        <source>conversation too long</source>
        <translation>对话过长</translation>
    </message>
    <message>
        <source>blocked by the service</source>
        <translation>被服务方拦截</translation>
    </message>
    <message>
        <source>answer too long</source>
        <translation>回答过长</translation>
    </message>
    <message>
        <source>empty answer</source>
        <translation>回答为空</translation>
    </message>
    <message>
        <source>not supported</source>
        <translation>不支持</translation>
    </message>
    <message>
        <source>cannot save</source>
        <translation>无法保存</translation>
    </message>
    <message>
        <source>internal error</source>
        <translation>内部错误</translation>
    </message>
</context>
<context>
    <name>ChangesPage</name>
    <message>
        <source>What to review</source>
        <translation>审阅范围</translation>
    </message>
    <message>
        <source>Show or hide the list of files</source>
        <translation>显示或隐藏文件列表</translation>
    </message>
    <message>
        <source>Show side by side, or unified</source>
        <translation>切换并排或合并视图</translation>
    </message>
    <message>
        <source>Commit…</source>
        <translation>提交…</translation>
    </message>
    <message>
        <source>Changed files</source>
        <translation>更改的文件</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Branch against {base}</source>
        <translation>分支（对比 {base}）</translation>
    </message>
    <message>
        <source>Branch</source>
        <translation>分支</translation>
    </message>
    <message>
        <source>This turn</source>
        <translation>本轮</translation>
    </message>
    <message>
        <source>What one prompt changed</source>
        <translation>一条提示所做的更改</translation>
    </message>
    <message>
        <source>Conversation</source>
        <translation>整个对话</translation>
    </message>
    <message>
        <source>All that this conversation changed</source>
        <translation>此对话的全部更改</translation>
    </message>
    <message>
        <source>Uncommitted</source>
        <translation>未提交</translation>
    </message>
    <message>
        <source>All that differs from the last commit</source>
        <translation>与上次提交的全部差异</translation>
    </message>
    <message>
        <source>All that differs from the branch&apos;s base</source>
        <translation>与基础分支的全部差异</translation>
    </message>
    <message>
        <source>This turn changed no files.</source>
        <translation>本轮没有更改文件。</translation>
    </message>
    <message>
        <source>This conversation has changed no files.</source>
        <translation>此对话没有更改文件。</translation>
    </message>
    <message>
        <source>Everything is committed.</source>
        <translation>所有更改均已提交。</translation>
    </message>
    <message>
        <source>This branch does not differ from its base.</source>
        <translation>此分支与基础分支没有差异。</translation>
    </message>
    <message>
        <source>Reverted {path}</source>
        <translation>已还原 {path}</translation>
    </message>
    <message>
        <source>Reverted a hunk of {path}</source>
        <translation>已还原 {path} 的一处更改</translation>
    </message>
    <message>
        <source>Take back</source>
        <translation>撤回</translation>
    </message>
</context>
<context>
    <name>CloseGuard</name>
    <message>
        <source>Holdfast can go on in the background, and quit when all is done. A notification, or starting it again, brings the window back.</source>
        <translation>Holdfast 可以在后台继续，全部完成后自动退出。点击通知或再次启动即可恢复窗口。</translation>
    </message>
    <message>
        <source>Work is still running</source>
        <translation>仍有工作在进行</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>If you quit now, whatever is unsaved is lost. Changes to your files stay.</source>
        <translation>如果现在退出，未保存的内容将会丢失。对文件的修改会保留。</translation>
    </message>
    <message>
        <source>Holdfast could not finish saving</source>
        <translation>Holdfast 未能完成保存</translation>
    </message>
    <message>
        <source>Quit without saving</source>
        <translation>不保存并退出</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Stop and quit</source>
        <translation>停止并退出</translation>
    </message>
    <message>
        <source>Keep working</source>
        <translation>在后台继续</translation>
    </message>
    <message>
        <source>Waiting for you</source>
        <translation>等待你处理</translation>
    </message>
    <message>
        <source>Working in the background</source>
        <translation>正在后台工作</translation>
    </message>
</context>
<context>
    <name>CloudPage</name>
    <message>
        <source>Use a cloud account</source>
        <translation>使用云平台账号</translation>
    </message>
    <message>
        <source>Service</source>
        <translation>服务</translation>
    </message>
    <message>
        <source>Project</source>
        <translation>项目</translation>
    </message>
    <message>
        <source>Region</source>
        <translation>区域</translation>
    </message>
    <message>
        <source>Resource</source>
        <translation>资源</translation>
    </message>
    <message>
        <source>Paste it here</source>
        <translation>粘贴到这里</translation>
    </message>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
    <message>
        <source>Or a command that prints a key or token</source>
        <translation>或输出密钥或令牌的命令</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
</context>
<context>
    <name>CommandTable</name>
    <message>
        <source>New conversation</source>
        <translation>新对话</translation>
    </message>
    <message>
        <source>Open folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Open remote folder…</source>
        <translation>打开远程文件夹…</translation>
    </message>
    <message>
        <source>Disconnect from this machine</source>
        <translation>断开与此机器的连接</translation>
    </message>
    <message>
        <source>Search all conversations</source>
        <translation>搜索所有对话</translation>
    </message>
    <message>
        <source>Next conversation</source>
        <translation>下一个对话</translation>
    </message>
    <message>
        <source>Previous conversation</source>
        <translation>上一个对话</translation>
    </message>
    <message>
        <source>Show or hide archived conversations</source>
        <translation>显示或隐藏已归档的对话</translation>
    </message>
    <message>
        <source>Find in this conversation</source>
        <translation>在当前对话中查找</translation>
    </message>
    <message>
        <source>Next match</source>
        <translation>下一个匹配项</translation>
    </message>
    <message>
        <source>Previous match</source>
        <translation>上一个匹配项</translation>
    </message>
    <message>
        <source>Go to the transcript</source>
        <translation>转到对话记录</translation>
    </message>
    <message>
        <source>Go to the message box</source>
        <translation>转到输入框</translation>
    </message>
    <message>
        <source>Jump to the latest</source>
        <translation>跳到最新内容</translation>
    </message>
    <message>
        <source>Rename…</source>
        <translation>重命名…</translation>
    </message>
    <message>
        <source>Compact conversation</source>
        <translation>压缩对话</translation>
    </message>
    <message>
        <source>Usage and cost</source>
        <translation>用量与费用</translation>
    </message>
    <message>
        <source>Export as Markdown…</source>
        <translation>导出为 Markdown…</translation>
    </message>
    <message>
        <source>Export as JSON…</source>
        <translation>导出为 JSON…</translation>
    </message>
    <message>
        <source>Locate the folder…</source>
        <translation>定位文件夹…</translation>
    </message>
    <message>
        <source>Archive or unarchive</source>
        <translation>归档或取消归档</translation>
    </message>
    <message>
        <source>Delete…</source>
        <translation>删除…</translation>
    </message>
    <message>
        <source>Send, or add to the queue</source>
        <translation>发送或加入队列</translation>
    </message>
    <message>
        <source>Steer the running turn</source>
        <translation>引导正在进行的回合</translation>
    </message>
    <message>
        <source>Attach files…</source>
        <translation>添加附件…</translation>
    </message>
    <message>
        <source>Remove the last attachment</source>
        <translation>移除最后一个附件</translation>
    </message>
    <message>
        <source>Choose the mode</source>
        <translation>选择模式</translation>
    </message>
    <message>
        <source>Choose the model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Choose the effort</source>
        <translation>选择思考强度</translation>
    </message>
    <message>
        <source>Send the first queued message now</source>
        <translation>立即发送队列中的第一条消息</translation>
    </message>
    <message>
        <source>Edit the last queued message…</source>
        <translation>编辑队列中的最后一条消息…</translation>
    </message>
    <message>
        <source>Remove the last queued message</source>
        <translation>移除队列中的最后一条消息</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Go on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Implement this plan</source>
        <translation>实施此计划</translation>
    </message>
    <message>
        <source>Retry now</source>
        <translation>立即重试</translation>
    </message>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Always allow</source>
        <translation>始终允许</translation>
    </message>
    <message>
        <source>Deny</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Answer the question</source>
        <translation>回答问题</translation>
    </message>
    <message>
        <source>Copy the last answer</source>
        <translation>复制上一条回答</translation>
    </message>
    <message>
        <source>Review the changes</source>
        <translation>审阅更改</translation>
    </message>
    <message>
        <source>Show the last turn&apos;s requests</source>
        <translation>显示上一回合的请求</translation>
    </message>
    <message>
        <source>Undo the last turn…</source>
        <translation>撤销上一回合…</translation>
    </message>
    <message>
        <source>Redo the turn</source>
        <translation>重做该回合</translation>
    </message>
    <message>
        <source>Restore overwritten files…</source>
        <translation>恢复被覆盖的文件…</translation>
    </message>
    <message>
        <source>Edit and resend the last prompt</source>
        <translation>编辑并重发上一条提问</translation>
    </message>
    <message>
        <source>Fork from the last prompt</source>
        <translation>从上一条提问分叉</translation>
    </message>
    <message>
        <source>Review what is uncommitted</source>
        <translation>审阅未提交的更改</translation>
    </message>
    <message>
        <source>Commit…</source>
        <translation>提交…</translation>
    </message>
    <message>
        <source>Create a branch…</source>
        <translation>创建分支…</translation>
    </message>
    <message>
        <source>Push</source>
        <translation>推送</translation>
    </message>
    <message>
        <source>Open a pull request…</source>
        <translation>创建拉取请求…</translation>
    </message>
    <message>
        <source>Start in a new worktree</source>
        <translation>在新工作树中开始</translation>
    </message>
    <message>
        <source>Bring into the main checkout</source>
        <translation>合入主检出目录</translation>
    </message>
    <message>
        <source>Worktrees…</source>
        <translation>工作树…</translation>
    </message>
    <message>
        <source>Open or close all rows</source>
        <translation>展开或折叠所有行</translation>
    </message>
    <message>
        <source>Fold or unfold the plan</source>
        <translation>展开或折叠计划</translation>
    </message>
    <message>
        <source>Show or hide jobs</source>
        <translation>显示或隐藏后台任务</translation>
    </message>
    <message>
        <source>Open terminal here</source>
        <translation>在此打开终端</translation>
    </message>
    <message>
        <source>Show or hide the sidebar</source>
        <translation>显示或隐藏侧边栏</translation>
    </message>
    <message>
        <source>Choose the theme</source>
        <translation>选择主题</translation>
    </message>
    <message>
        <source>Zoom in</source>
        <translation>放大</translation>
    </message>
    <message>
        <source>Zoom out</source>
        <translation>缩小</translation>
    </message>
    <message>
        <source>Reset the zoom</source>
        <translation>重置缩放</translation>
    </message>
    <message>
        <source>Command palette</source>
        <translation>命令面板</translation>
    </message>
    <message>
        <source>Type a command</source>
        <translation>输入命令</translation>
    </message>
    <message>
        <source>Menu</source>
        <translation>菜单</translation>
    </message>
    <message>
        <source>Settings…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>MCP servers…</source>
        <translation>MCP 服务器…</translation>
    </message>
    <message>
        <source>Hooks…</source>
        <translation>钩子…</translation>
    </message>
    <message>
        <source>Accounts and models…</source>
        <translation>账号与模型…</translation>
    </message>
    <message>
        <source>Restart the agent server</source>
        <translation>重启智能体服务</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
</context>
<context>
    <name>CommentBox</name>
    <message>
        <source>Comment</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>What should change here?</source>
        <translation>这里应该怎么改？</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
</context>
<context>
    <name>Commenting</name>
    <message>
        <source>Line {first}</source>
        <translation>第 {first} 行</translation>
    </message>
    <message>
        <source>Lines {first}–{last}</source>
        <translation>第 {first}–{last} 行</translation>
    </message>
</context>
<context>
    <name>CommitDialog</name>
    <message>
        <source>Commit to {branch}</source>
        <translation>提交到 {branch}</translation>
    </message>
    <message>
        <source>Commit message</source>
        <translation>提交说明</translation>
    </message>
    <message>
        <source>Draft with the model</source>
        <translation>让模型起草</translation>
    </message>
    <message>
        <source>All or none</source>
        <translation>全选或全不选</translation>
    </message>
    <message>
        <source>Files to commit</source>
        <translation>要提交的文件</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Commit</source>
        <translation>提交</translation>
    </message>
    <message numerus="yes">
        <source>{chosen} of %n file(s)</source>
        <translation>
            <numerusform>已选 {chosen} 个，共 %n 个文件</numerusform>
        </translation>
    </message>
    <message>
        <source>Drafting…</source>
        <translation>正在起草…</translation>
    </message>
    <message>
        <source>Committing…</source>
        <translation>正在提交…</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
</context>
<context>
    <name>CompanyPage</name>
    <message>
        <source>Sign in with my company</source>
        <translation>使用公司账号登录</translation>
    </message>
    <message>
        <source>Whoever runs your company&apos;s model gateway can give you these.</source>
        <translation>这些信息可向公司模型网关的管理员索取。</translation>
    </message>
    <message>
        <source>Issuer</source>
        <translation>颁发者（Issuer）</translation>
    </message>
    <message>
        <source>Client ID</source>
        <translation>客户端 ID</translation>
    </message>
    <message>
        <source>Scopes (optional)</source>
        <translation>权限范围（可选）</translation>
    </message>
    <message>
        <source>Gateway address</source>
        <translation>网关地址</translation>
    </message>
    <message>
        <source>Protocol</source>
        <translation>协议</translation>
    </message>
</context>
<context>
    <name>Completer</name>
    <message>
        <source>Resources of this MCP server</source>
        <translation>此 MCP 服务器的资源</translation>
    </message>
</context>
<context>
    <name>Completions</name>
    <message>
        <source>Suggestions</source>
        <translation>建议</translation>
    </message>
</context>
<context>
    <name>Composer</name>
    <message>
        <source>Mode</source>
        <translation>模式</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Effort</source>
        <translation>思考强度</translation>
    </message>
    <message>
        <source>Open a folder first, then send again.</source>
        <translation>请先打开文件夹，再重新发送。</translation>
    </message>
    <message>
        <source>Attach files</source>
        <translation>添加附件</translation>
    </message>
    <message>
        <source>Drop to attach</source>
        <translation>松开即可添加附件</translation>
    </message>
    <message>
        <source>To deny with a reason, type it here first</source>
        <translation>如需说明拒绝的理由，请先在此输入</translation>
    </message>
    <message>
        <source>Queue a follow-up, or steer with {keys}</source>
        <translation>输入后续消息加入队列，或按 {keys} 引导当前回合</translation>
    </message>
    <message>
        <source>Ask for a follow-up</source>
        <translation>继续提问</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Stop (Esc)</source>
        <translation>停止（Esc）</translation>
    </message>
    <message>
        <source>Send (Enter)</source>
        <translation>发送（Enter）</translation>
    </message>
    <message>
        <source>Run the command</source>
        <translation>运行命令</translation>
    </message>
    <message>
        <source>Run the command (Enter)</source>
        <translation>运行命令（Enter）</translation>
    </message>
</context>
<context>
    <name>ComposerBox</name>
    <message>
        <source>Describe a change · @ for files, / for commands</source>
        <translation>描述要做的修改 · @ 引用文件，/ 使用命令</translation>
    </message>
</context>
<context>
    <name>ConversationActions</name>
    <message>
        <source>Unarchive</source>
        <translation>取消归档</translation>
    </message>
    <message>
        <source>Archive</source>
        <translation>归档</translation>
    </message>
    <message>
        <source>Rename…</source>
        <translation>重命名…</translation>
    </message>
    <message>
        <source>Export as Markdown…</source>
        <translation>导出为 Markdown…</translation>
    </message>
    <message>
        <source>Export as JSON…</source>
        <translation>导出为 JSON…</translation>
    </message>
    <message>
        <source>Delete…</source>
        <translation>删除…</translation>
    </message>
    <message>
        <source>Rename the conversation</source>
        <translation>重命名对话</translation>
    </message>
    <message>
        <source>Title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Rename</source>
        <translation>重命名</translation>
    </message>
    <message>
        <source>“{title}” and its undo history will be gone for good. Your files stay as they are.</source>
        <translation>“{title}”及其撤销历史将被永久删除。你的文件不受影响。</translation>
    </message>
    <message>
        <source>Its running turn will be stopped.</source>
        <translation>正在进行的回合将被停止。</translation>
    </message>
    <message>
        <source>Delete this conversation?</source>
        <translation>删除此对话？</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>Cannot write {path}: {reason}</source>
        <translation>无法写入 {path}：{reason}</translation>
    </message>
</context>
<context>
    <name>ConversationController</name>
    <message>
        <source>A command can be run once this turn has ended.</source>
        <translation>本轮结束后才能运行命令。</translation>
    </message>
</context>
<context>
    <name>ConversationState</name>
    <message>
        <source>New conversation</source>
        <translation>新对话</translation>
    </message>
</context>
<context>
    <name>CopyButton</name>
    <message>
        <source>Copy code</source>
        <translation>复制代码</translation>
    </message>
</context>
<context>
    <name>DeclarationsPage</name>
    <message>
        <source>What this folder runs</source>
        <translation>此文件夹会运行的内容</translation>
    </message>
    <message>
        <source>Trust this folder?</source>
        <translation>信任此文件夹？</translation>
    </message>
    <message>
        <source>These run with all your rights, and can read your variables.</source>
        <translation>它们以你的全部权限运行，并能读取你的环境变量。</translation>
    </message>
    <message>
        <source>There is more than fits: scroll to read it all.</source>
        <translation>内容未显示完：请滚动阅读全部。</translation>
    </message>
</context>
<context>
    <name>DiffView</name>
    <message>
        <source>new</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>deleted</source>
        <translation>已删除</translation>
    </message>
    <message>
        <source>renamed</source>
        <translation>已重命名</translation>
    </message>
    <message>
        <source>conflict</source>
        <translation>冲突</translation>
    </message>
    <message>
        <source>Viewed</source>
        <translation>已查看</translation>
    </message>
    <message>
        <source>Revert the file</source>
        <translation>还原文件</translation>
    </message>
    <message>
        <source>Open the file</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Revert</source>
        <translation>还原</translation>
    </message>
    <message>
        <source>Show more lines</source>
        <translation>显示更多行</translation>
    </message>
    <message>
        <source>Delete the comment</source>
        <translation>删除评论</translation>
    </message>
    <message>
        <source>Edit the comment</source>
        <translation>编辑评论</translation>
    </message>
    <message numerus="yes">
        <source>%n unchanged line(s)</source>
        <translation>
            <numerusform>%n 行未更改</numerusform>
        </translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>After</source>
        <translation>之后</translation>
    </message>
    <message>
        <source>Comment on this line</source>
        <translation>评论此行</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Comment</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>Revert the hunk</source>
        <translation>还原此处更改</translation>
    </message>
</context>
<context>
    <name>Editor</name>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
</context>
<context>
    <name>Efforts</name>
    <message>
        <source>Default effort</source>
        <translation>默认强度</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Minimal</source>
        <translation>最低</translation>
    </message>
    <message>
        <source>Low</source>
        <translation>低</translation>
    </message>
    <message>
        <source>Medium</source>
        <translation>中</translation>
    </message>
    <message>
        <source>High</source>
        <translation>高</translation>
    </message>
    <message>
        <source>Extra high</source>
        <translation>超高</translation>
    </message>
    <message>
        <source>Max</source>
        <translation>最高</translation>
    </message>
</context>
<context>
    <name>FileDiff</name>
    <message>
        <source>This is a binary file.</source>
        <translation>这是二进制文件。</translation>
    </message>
    <message>
        <source>This is a symbolic link. The text is its target.</source>
        <translation>这是符号链接，所示文本是它的目标。</translation>
    </message>
    <message>
        <source>This file is over 16 MB, or cannot be read.</source>
        <translation>此文件超过 16 MB，或无法读取。</translation>
    </message>
    <message>
        <source>This is a repository of its own. Open its folder to review it.</source>
        <translation>这是一个独立的仓库。请打开它的文件夹来审阅。</translation>
    </message>
    <message>
        <source>Git stores this file through a filter, which a review does not run.</source>
        <translation>Git 通过过滤器存储此文件，而审阅不会运行过滤器。</translation>
    </message>
    <message>
        <source>This file has a merge conflict. Resolve it, then commit.</source>
        <translation>此文件有合并冲突。请先解决，再提交。</translation>
    </message>
    <message>
        <source>Renamed from {path}</source>
        <translation>由 {path} 重命名而来</translation>
    </message>
    <message>
        <source>Its permissions changed from {old} to {new}.</source>
        <translation>权限由 {old} 改为 {new}。</translation>
    </message>
    <message>
        <source>This file is empty.</source>
        <translation>此文件为空。</translation>
    </message>
    <message>
        <source>The newline at the end of the file was removed.</source>
        <translation>文件末尾的换行符已被删除。</translation>
    </message>
    <message>
        <source>A newline was added at the end of the file.</source>
        <translation>文件末尾添加了换行符。</translation>
    </message>
</context>
<context>
    <name>FilePanel</name>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Back to the review</source>
        <translation>返回审阅</translation>
    </message>
    <message>
        <source>Open in editor</source>
        <translation>在编辑器中打开</translation>
    </message>
    <message>
        <source>The file&apos;s text</source>
        <translation>文件内容</translation>
    </message>
    <message>
        <source>This is a binary file.</source>
        <translation>这是二进制文件。</translation>
    </message>
    <message>
        <source>No code editor was found. Put one, such as code or zed, on your PATH.</source>
        <translation>未找到代码编辑器。请将 code 或 zed 等编辑器加入 PATH。</translation>
    </message>
</context>
<context>
    <name>FilteredChoices</name>
    <message>
        <source>Nothing matches. Try fewer letters.</source>
        <translation>没有匹配项，试试少输入几个字。</translation>
    </message>
</context>
<context>
    <name>FindBar</name>
    <message>
        <source>Find in conversation</source>
        <translation>在对话中查找</translation>
    </message>
    <message>
        <source>{number} of {total}</source>
        <translation>{number}/{total}</translation>
    </message>
    <message>
        <source>Searching…</source>
        <translation>正在查找…</translation>
    </message>
    <message>
        <source>No matches</source>
        <translation>无匹配项</translation>
    </message>
</context>
<context>
    <name>FindBox</name>
    <message>
        <source>Next match</source>
        <translation>下一个匹配项</translation>
    </message>
    <message>
        <source>Previous match</source>
        <translation>上一个匹配项</translation>
    </message>
    <message>
        <source>Close find</source>
        <translation>关闭查找</translation>
    </message>
</context>
<context>
    <name>Form</name>
    <message>
        <source>Fill in “{field}” first.</source>
        <translation>请先填写“{field}”。</translation>
    </message>
</context>
<context>
    <name>FormCard</name>
    <message>
        <source>Question</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Type your answer</source>
        <translation>输入你的回答</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Skip</source>
        <translation>跳过</translation>
    </message>
    <message>
        <source>{number} of {count}</source>
        <translation>第 {number} 个，共 {count} 个</translation>
    </message>
    <message>
        <source>Pick any with ↑ ↓ and Space</source>
        <translation>用 ↑ ↓ 和空格多选</translation>
    </message>
    <message>
        <source>Pick with ↑ ↓, or type your own</source>
        <translation>用 ↑ ↓ 选择，或自行输入</translation>
    </message>
    <message>
        <source>Pick with ↑ ↓</source>
        <translation>用 ↑ ↓ 选择</translation>
    </message>
</context>
<context>
    <name>FullTextPage</name>
    <message>
        <source>The whole text</source>
        <translation>全文</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Load more</source>
        <translation>加载更多</translation>
    </message>
</context>
<context>
    <name>GeneralSection</name>
    <message>
        <source>New conversations</source>
        <translation>新对话</translation>
    </message>
    <message>
        <source>There is none yet. Add one under Accounts or Providers.</source>
        <translation>还没有模型，请在“账号”或“服务商”中添加。</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>How hard it thinks, where the model has such levels</source>
        <translation>模型思考的深入程度，仅对支持的模型生效</translation>
    </message>
    <message>
        <source>Effort</source>
        <translation>思考强度</translation>
    </message>
    <message>
        <source>Mode</source>
        <translation>模式</translation>
    </message>
    <message>
        <source>Generate titles</source>
        <translation>自动生成标题</translation>
    </message>
    <message>
        <source>Asks the model for a title, in one small request</source>
        <translation>用一次小请求让模型拟定标题</translation>
    </message>
    <message>
        <source>Other models</source>
        <translation>其他模型</translation>
    </message>
    <message>
        <source>The conversation&apos;s</source>
        <translation>与对话相同</translation>
    </message>
    <message>
        <source>For subagents</source>
        <translation>子智能体使用的模型</translation>
    </message>
    <message>
        <source>Open config.toml</source>
        <translation>打开 config.toml</translation>
    </message>
    <message>
        <source>Add a model</source>
        <translation>添加模型</translation>
    </message>
    <message>
        <source>Fallback</source>
        <translation>备用模型</translation>
    </message>
    <message>
        <source>Tried in order when a turn&apos;s retries or quota run out</source>
        <translation>重试次数或额度用完时按顺序尝试</translation>
    </message>
    <message>
        <source>Try it sooner</source>
        <translation>上移</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>GitActions</name>
    <message>
        <source>Nothing was committed</source>
        <translation>未提交任何内容</translation>
    </message>
    <message>
        <source>No branch was created</source>
        <translation>未创建分支</translation>
    </message>
    <message>
        <source>The push failed</source>
        <translation>推送失败</translation>
    </message>
    <message>
        <source>No pull request was opened</source>
        <translation>未创建拉取请求</translation>
    </message>
    <message>
        <source>Nothing was brought in</source>
        <translation>未合入任何内容</translation>
    </message>
    <message>
        <source>The worktrees cannot be listed</source>
        <translation>无法列出工作树</translation>
    </message>
    <message>
        <source>The worktree was not restored</source>
        <translation>未能恢复工作树</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Everything is committed.</source>
        <translation>所有更改均已提交。</translation>
    </message>
    <message>
        <source>a detached head</source>
        <translation>分离的 HEAD</translation>
    </message>
    <message>
        <source>Committing…</source>
        <translation>正在提交…</translation>
    </message>
    <message>
        <source>Committed “{subject}”</source>
        <translation>已提交“{subject}”</translation>
    </message>
    <message>
        <source>Bring in</source>
        <translation>合入</translation>
    </message>
    <message>
        <source>Push</source>
        <translation>推送</translation>
    </message>
    <message>
        <source>It starts at the present commit, and your uncommitted changes go along.</source>
        <translation>新分支从当前提交开始，未提交的更改会一并带过去。</translation>
    </message>
    <message>
        <source>Create a branch</source>
        <translation>创建分支</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Create</source>
        <translation>创建</translation>
    </message>
    <message>
        <source>Pushing…</source>
        <translation>正在推送…</translation>
    </message>
    <message>
        <source>Pushed {branch}</source>
        <translation>已推送 {branch}</translation>
    </message>
    <message>
        <source>Open a pull request</source>
        <translation>创建拉取请求</translation>
    </message>
    <message>
        <source>This pushes the branch, and takes the title and the text from its commits.</source>
        <translation>这会推送分支，并根据其提交生成标题和正文。</translation>
    </message>
    <message>
        <source>Open a pull request?</source>
        <translation>创建拉取请求？</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Opening a pull request…</source>
        <translation>正在创建拉取请求…</translation>
    </message>
    <message>
        <source>View</source>
        <translation>查看</translation>
    </message>
    <message numerus="yes">
        <source>Brought %n commit(s) into {branch}</source>
        <translation>
            <numerusform>已将 %n 个提交合入 {branch}</numerusform>
        </translation>
    </message>
    <message>
        <source>{branch} has all of this work already.</source>
        <translation>{branch} 已包含这些工作。</translation>
    </message>
    <message>
        <source>Push {branch}</source>
        <translation>推送 {branch}</translation>
    </message>
    <message>
        <source>Nothing was changed. These files were also changed on {branch}:</source>
        <translation>未做任何更改。以下文件在 {branch} 上也被修改过：</translation>
    </message>
    <message>
        <source>This work has conflicts</source>
        <translation>这些工作存在冲突</translation>
    </message>
    <message>
        <source>Have the model resolve them</source>
        <translation>让模型解决冲突</translation>
    </message>
    <message>
        <source>Merge {branch} into this worktree&apos;s branch, resolve the conflicts so that both sides&apos; work is kept, and commit the merge. These files conflict: {files}</source>
        <translation>请将 {branch} 合并到此工作树的分支，解决冲突并保留双方的工作，然后提交这次合并。有冲突的文件：{files}</translation>
    </message>
</context>
<context>
    <name>Header</name>
    <message>
        <source>Git</source>
        <translation>Git</translation>
    </message>
    <message>
        <source>Unarchive</source>
        <translation>取消归档</translation>
    </message>
    <message>
        <source>Compact</source>
        <translation>压缩</translation>
    </message>
    <message>
        <source>Review</source>
        <translation>审阅</translation>
    </message>
    <message>
        <source>detached at {commit}</source>
        <translation>分离于 {commit}</translation>
    </message>
    <message>
        <source>merging</source>
        <translation>合并中</translation>
    </message>
    <message>
        <source>rebasing</source>
        <translation>变基中</translation>
    </message>
    <message>
        <source>cherry-picking</source>
        <translation>拣选中</translation>
    </message>
    <message>
        <source>reverting</source>
        <translation>还原中</translation>
    </message>
    <message>
        <source>{count} changed</source>
        <translation>{count} 个更改</translation>
    </message>
</context>
<context>
    <name>HeaderRow</name>
    <message>
        <source>Header name</source>
        <translation>请求头名称</translation>
    </message>
    <message>
        <source>Header value</source>
        <translation>请求头的值</translation>
    </message>
    <message>
        <source>Hidden; type to replace it</source>
        <translation>已隐藏，输入新值即可替换</translation>
    </message>
    <message>
        <source>Remove the header</source>
        <translation>移除请求头</translation>
    </message>
</context>
<context>
    <name>HomePage</name>
    <message>
        <source>Accounts and models</source>
        <translation>账号与模型</translation>
    </message>
    <message>
        <source>Connect a model</source>
        <translation>连接模型</translation>
    </message>
    <message>
        <source>Choose where the answers come from. You can add more later.</source>
        <translation>选择由谁来回答，之后还可以添加更多。</translation>
    </message>
    <message>
        <source>Continue with ChatGPT</source>
        <translation>使用 ChatGPT 继续</translation>
    </message>
    <message>
        <source>Continue with OpenRouter</source>
        <translation>使用 OpenRouter 继续</translation>
    </message>
    <message>
        <source>Paste an API key</source>
        <translation>粘贴 API 密钥</translation>
    </message>
    <message>
        <source>Anthropic, OpenAI, Gemini, or any other service</source>
        <translation>Anthropic、OpenAI、Gemini 或任何其他服务</translation>
    </message>
    <message>
        <source>Use a cloud account</source>
        <translation>使用云平台账号</translation>
    </message>
    <message>
        <source>Amazon Bedrock, Google Vertex or Azure</source>
        <translation>Amazon Bedrock、Google Vertex 或 Azure</translation>
    </message>
    <message>
        <source>Sign in with my company</source>
        <translation>使用公司账号登录</translation>
    </message>
    <message>
        <source>A gateway behind OpenID Connect</source>
        <translation>通过 OpenID Connect 认证的网关</translation>
    </message>
    <message>
        <source>Use a server that I run</source>
        <translation>使用自建服务器</translation>
    </message>
    <message>
        <source>Ollama, LM Studio, llama.cpp or vLLM</source>
        <translation>Ollama、LM Studio、llama.cpp 或 vLLM</translation>
    </message>
    <message>
        <source>Run a model on this computer</source>
        <translation>在本机运行模型</translation>
    </message>
    <message>
        <source>No account needed. Your code stays here.</source>
        <translation>无需账号，代码不会离开本机。</translation>
    </message>
    <message>
        <source>Update the catalog of models from {site} when connecting</source>
        <translation>连接时从 {site} 更新模型目录</translation>
    </message>
    <message>
        <source>Update the catalog of models</source>
        <translation>更新模型目录</translation>
    </message>
</context>
<context>
    <name>HooksSection</name>
    <message>
        <source>Commands that run at fixed points of a turn, such as a guard or a formatter.</source>
        <translation>在一轮对话的固定时机运行的命令，例如检查或格式化。</translation>
    </message>
    <message>
        <source>Open config.toml</source>
        <translation>打开 config.toml</translation>
    </message>
    <message>
        <source>Hooks run in a workspace. Open a folder first.</source>
        <translation>钩子在工作区中运行。请先打开一个文件夹。</translation>
    </message>
    <message>
        <source>No hooks yet. Add one under [[hooks]] in config.toml.</source>
        <translation>还没有钩子。可在 config.toml 的 [[hooks]] 下添加。</translation>
    </message>
    <message>
        <source>From the folder {folder}</source>
        <translation>来自文件夹 {folder}</translation>
    </message>
    <message>
        <source>Its hooks and MCP servers</source>
        <translation>它的钩子和 MCP 服务器</translation>
    </message>
    <message>
        <source>Untrust</source>
        <translation>取消信任</translation>
    </message>
    <message>
        <source>Show…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>Trusted, until they change</source>
        <translation>已信任，内容改变后失效</translation>
    </message>
    <message>
        <source>Review and trust…</source>
        <translation>查看并信任…</translation>
    </message>
    <message>
        <source>Waits for your trust</source>
        <translation>等待你的信任</translation>
    </message>
    <message>
        <source>Not now</source>
        <translation>暂不</translation>
    </message>
    <message>
        <source>Trust</source>
        <translation>信任</translation>
    </message>
</context>
<context>
    <name>ImageViewer</name>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>This image cannot be shown.</source>
        <translation>无法显示这张图片。</translation>
    </message>
</context>
<context>
    <name>ImportSection</name>
    <message>
        <source>MCP servers and custom providers from Claude Code, Codex, OpenCode and Cursor. Their files are not changed, and no sign-in is taken.</source>
        <translation>来自 Claude Code、Codex、OpenCode 和 Cursor 的 MCP 服务器和自定义服务商。不会修改它们的文件，也不会取用它们的登录。</translation>
    </message>
    <message>
        <source>Add the chosen ones</source>
        <translation>添加所选项</translation>
    </message>
    <message>
        <source>Saving…</source>
        <translation>正在保存…</translation>
    </message>
    <message>
        <source>A file cannot be read</source>
        <translation>有一个文件无法读取</translation>
    </message>
    <message>
        <source>None were found. Add yours under Providers or MCP servers.</source>
        <translation>未找到任何项。可在“服务商”或“MCP 服务器”中添加。</translation>
    </message>
    <message>
        <source>Import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>MCP server</source>
        <translation>MCP 服务器</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>In your settings</source>
        <translation>已在你的设置中</translation>
    </message>
    <message>
        <source>Added to config.toml.</source>
        <translation>已添加到 config.toml。</translation>
    </message>
</context>
<context>
    <name>JobOutputView</name>
    <message>
        <source>The job&apos;s output</source>
        <translation>任务的输出</translation>
    </message>
    <message>
        <source>No output yet.</source>
        <translation>暂无输出。</translation>
    </message>
</context>
<context>
    <name>JobsPanel</name>
    <message>
        <source>Jobs</source>
        <translation>后台任务</translation>
    </message>
    <message>
        <source>Open terminal here</source>
        <translation>在此打开终端</translation>
    </message>
    <message>
        <source>No jobs. Servers and long builds show here when they go on after their command.</source>
        <translation>没有后台任务。命令返回后仍在运行的服务器和耗时构建会显示在这里。</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Type into the job, then press Enter</source>
        <translation>向任务输入内容，然后按 Enter</translation>
    </message>
    <message>
        <source>Exit status {status}</source>
        <translation>退出状态 {status}</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Ended</source>
        <translation>已结束</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
</context>
<context>
    <name>KeepAwake</name>
    <message>
        <source>A turn is running</source>
        <translation>有回合正在运行</translation>
    </message>
</context>
<context>
    <name>Link</name>
    <message>
        <source>Uploading the server to {machine} · {percent}%</source>
        <translation>正在上传服务器到 {machine} · {percent}%</translation>
    </message>
    <message>
        <source>Installing the server on {machine}</source>
        <translation>正在 {machine} 上安装服务器</translation>
    </message>
    <message>
        <source>Connecting to {machine}</source>
        <translation>正在连接 {machine}</translation>
    </message>
    <message>
        <source>Reconnecting {n}/{most} · link to {machine} lost</source>
        <translation>正在重新连接 {n}/{most} · 与 {machine} 的连接已断开</translation>
    </message>
    <message>
        <source>{machine} cannot be reached</source>
        <translation>无法连接 {machine}</translation>
    </message>
</context>
<context>
    <name>LocalPage</name>
    <message>
        <source>Run a model on this computer</source>
        <translation>在本机运行模型</translation>
    </message>
    <message>
        <source>Private, and free to use. It is slower and less able than a large hosted model.</source>
        <translation>私密且免费，但速度和能力不及云端大模型。</translation>
    </message>
    <message>
        <source>Another model: a file&apos;s path, or its address at Hugging Face</source>
        <translation>其他模型：文件路径，或 Hugging Face 上的地址</translation>
    </message>
    <message>
        <source>Choose a file…</source>
        <translation>选择文件…</translation>
    </message>
    <message>
        <source>Look up</source>
        <translation>查询</translation>
    </message>
    <message>
        <source>{have} of {size}</source>
        <translation>{have} / {size}</translation>
    </message>
    <message>
        <source>From {repository} at Hugging Face</source>
        <translation>来自 Hugging Face 上的 {repository}</translation>
    </message>
    <message>
        <source>Already on this computer</source>
        <translation>已在本机</translation>
    </message>
    <message>
        <source>Use this model</source>
        <translation>使用此模型</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Download {size}</source>
        <translation>下载 {size}</translation>
    </message>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Models (*.gguf)</source>
        <translation>模型 (*.gguf)</translation>
    </message>
</context>
<context>
    <name>LocalSteps</name>
    <message>
        <source>Looking up its size…</source>
        <translation>正在查询大小…</translation>
    </message>
</context>
<context>
    <name>LoginDialog</name>
    <message>
        <source>Accounts and models</source>
        <translation>账号与模型</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>返回</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
</context>
<context>
    <name>LoginSteps</name>
    <message>
        <source>A turn is waiting for {name}. It goes on if you sign in within {time}.</source>
        <translation>有一个回合正在等待 {name}。在 {time} 内登录即可继续。</translation>
    </message>
    <message>
        <source>The turn has stopped waiting. Your prompt is kept: sign in, then go on.</source>
        <translation>该回合已不再等待。你的提问已保留，登录后即可继续。</translation>
    </message>
    <message>
        <source>Updating the catalog of models…</source>
        <translation>正在更新模型目录…</translation>
    </message>
    <message>
        <source>Signing out…</source>
        <translation>正在退出登录…</translation>
    </message>
    <message>
        <source>Sign in to {name}</source>
        <translation>登录 {name}</translation>
    </message>
    <message>
        <source>You sign in at {issuer}, and Holdfast then uses {origin}.</source>
        <translation>你将在 {issuer} 登录，之后 Holdfast 会使用 {origin}。</translation>
    </message>
    <message>
        <source>Use the browser</source>
        <translation>使用浏览器</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>Use a code</source>
        <translation>使用设备码</translation>
    </message>
    <message>
        <source>Sign in</source>
        <translation>登录</translation>
    </message>
    <message>
        <source>{problem} Your key or sign-in is kept in memory, until Holdfast closes.</source>
        <translation>{problem} 密钥或登录凭据只保存在内存中，Holdfast 关闭后即失效。</translation>
    </message>
    <message>
        <source>Testing…</source>
        <translation>正在测试…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Waiting for you to sign in…</source>
        <translation>正在等待你登录…</translation>
    </message>
    <message>
        <source>Contacting the service…</source>
        <translation>正在连接服务…</translation>
    </message>
    <message>
        <source>Listing the models…</source>
        <translation>正在获取模型列表…</translation>
    </message>
    <message>
        <source>Use this model</source>
        <translation>使用此模型</translation>
    </message>
</context>
<context>
    <name>MainWindow</name>
    <message>
        <source>Open folder</source>
        <translation>打开文件夹</translation>
    </message>
    <message>
        <source>Locate the folder</source>
        <translation>定位文件夹</translation>
    </message>
</context>
<context>
    <name>McpSection</name>
    <message>
        <source>They give the model more tools. Each starts with the first turn that needs it.</source>
        <translation>它们为模型提供更多工具，会在首次需要时启动。</translation>
    </message>
    <message>
        <source>Servers run in a workspace. Open a folder first.</source>
        <translation>服务器在工作区中运行，请先打开文件夹。</translation>
    </message>
    <message>
        <source>Add servers…</source>
        <translation>添加服务器…</translation>
    </message>
    <message>
        <source>From the folder {folder}</source>
        <translation>来自文件夹 {folder}</translation>
    </message>
    <message>
        <source>Yours, in every workspace</source>
        <translation>你的服务器，适用于所有工作区</translation>
    </message>
    <message>
        <source>No servers yet. Add one by pasting the JSON from its manual.</source>
        <translation>还没有服务器。粘贴其文档中的 JSON 即可添加。</translation>
    </message>
    <message>
        <source>Show…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>Untrust</source>
        <translation>取消信任</translation>
    </message>
    <message>
        <source>Trusted, until it changes</source>
        <translation>已信任，文件变更后失效</translation>
    </message>
    <message>
        <source>Review and trust…</source>
        <translation>查看并信任…</translation>
    </message>
    <message>
        <source>Not trusted, so nothing in it runs</source>
        <translation>未信任，其中的内容不会运行</translation>
    </message>
    <message>
        <source>Off</source>
        <translation>已停用</translation>
    </message>
    <message>
        <source>Waits for your trust</source>
        <translation>等待你信任</translation>
    </message>
    <message>
        <source>Not started</source>
        <translation>未启动</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>正在启动…</translation>
    </message>
    <message>
        <source>Ready</source>
        <translation>就绪</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Needs a sign-in</source>
        <translation>需要登录</translation>
    </message>
    <message numerus="yes">
        <source>%n tool(s)</source>
        <translation>
            <numerusform>%n 个工具</numerusform>
        </translation>
    </message>
    <message>
        <source>Sign in…</source>
        <translation>登录…</translation>
    </message>
    <message>
        <source>Sign out</source>
        <translation>退出登录</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
    <message>
        <source>Enabled</source>
        <translation>启用</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Signing in…</source>
        <translation>正在登录…</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>There is no keyring, so this sign-in lasts until Holdfast closes.</source>
        <translation>没有系统密钥环，因此本次登录只保留到 Holdfast 关闭为止。</translation>
    </message>
    <message>
        <source>It is stopped, and deleted from config.toml with its variables and headers.</source>
        <translation>它将被停止，并连同其变量和请求头一起从 config.toml 中删除。</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Not now</source>
        <translation>暂不</translation>
    </message>
    <message>
        <source>Trust</source>
        <translation>信任</translation>
    </message>
    <message>
        <source>Add and start</source>
        <translation>添加并启动</translation>
    </message>
    <message>
        <source>Saving…</source>
        <translation>正在保存…</translation>
    </message>
    <message>
        <source>Replace {names}?</source>
        <translation>替换 {names}？</translation>
    </message>
    <message>
        <source>What config.toml holds under that name is lost.</source>
        <translation>config.toml 中的同名配置将会丢失。</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>替换</translation>
    </message>
</context>
<context>
    <name>Menu</name>
    <message>
        <source>Go</source>
        <translation>转到</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Turn</source>
        <translation>回合</translation>
    </message>
    <message>
        <source>Git</source>
        <translation>Git</translation>
    </message>
    <message>
        <source>View</source>
        <translation>视图</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
</context>
<context>
    <name>MenuBar</name>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
</context>
<context>
    <name>ModelForm</name>
    <message>
        <source>Add a model</source>
        <translation>添加模型</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>As the provider spells it</source>
        <translation>与服务商的写法一致</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Model name</source>
        <translation>模型名称</translation>
    </message>
    <message>
        <source>Context window</source>
        <translation>上下文窗口</translation>
    </message>
    <message>
        <source>Output limit</source>
        <translation>输出上限</translation>
    </message>
    <message>
        <source>Effort levels</source>
        <translation>思考强度档位</translation>
    </message>
    <message>
        <source>Reads images</source>
        <translation>支持图片</translation>
    </message>
    <message>
        <source>Reads PDFs</source>
        <translation>支持 PDF</translation>
    </message>
    <message>
        <source>Reads video</source>
        <translation>支持视频</translation>
    </message>
    <message>
        <source>Calls tools</source>
        <translation>支持工具调用</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Yes</source>
        <translation>是</translation>
    </message>
    <message>
        <source>No</source>
        <translation>否</translation>
    </message>
    <message>
        <source>Structured output</source>
        <translation>结构化输出</translation>
    </message>
    <message>
        <source>Anthropic&apos;s web search</source>
        <translation>Anthropic 网页搜索</translation>
    </message>
    <message>
        <source>That model is in the list already.</source>
        <translation>列表中已有该模型。</translation>
    </message>
    <message>
        <source>“{field}” is a number of tokens, such as 200000 or 200k.</source>
        <translation>“{field}”应为 token 数，例如 200000 或 200k。</translation>
    </message>
</context>
<context>
    <name>ModelsPage</name>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Connected to “{name}”. You can switch models at any time.</source>
        <translation>已连接到“{name}”。你可以随时切换模型。</translation>
    </message>
    <message>
        <source>“{name}” lists no models, so it could not be tested. These are from the catalog.</source>
        <translation>“{name}”不提供模型列表，因此无法测试。以下模型来自模型目录。</translation>
    </message>
    <message>
        <source>Filter, or type a name</source>
        <translation>筛选，或输入名称</translation>
    </message>
    <message>
        <source>“{name}” lists no models, so it could not be tested. Type the name of one.</source>
        <translation>“{name}”未列出任何模型，因此无法测试。请输入模型名称。</translation>
    </message>
    <message>
        <source>Model name</source>
        <translation>模型名称</translation>
    </message>
</context>
<context>
    <name>ModelsSection</name>
    <message>
        <source>Limits and abilities come from the catalog. Choose a model to correct them.</source>
        <translation>各项上限和能力来自模型目录，选择模型即可修正。</translation>
    </message>
    <message>
        <source>Filter</source>
        <translation>筛选</translation>
    </message>
    <message>
        <source>No models yet. Add a provider, then ask it for its list.</source>
        <translation>还没有模型。请先添加服务商，再向其获取列表。</translation>
    </message>
    <message>
        <source>Ask the providers</source>
        <translation>向服务商获取</translation>
    </message>
    <message>
        <source>Refresh the catalog</source>
        <translation>刷新目录</translation>
    </message>
    <message>
        <source>Fetching…</source>
        <translation>正在获取…</translation>
    </message>
    <message>
        <source>Add a model…</source>
        <translation>添加模型…</translation>
    </message>
    <message>
        <source>corrected</source>
        <translation>已修正</translation>
    </message>
    <message>
        <source>no tools</source>
        <translation>不支持工具</translation>
    </message>
    <message>
        <source>{thousands:,}K context</source>
        <translation>{thousands:,}K 上下文</translation>
    </message>
    <message>
        <source>Reset to the catalog</source>
        <translation>恢复为目录中的值</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Saving…</source>
        <translation>正在保存…</translation>
    </message>
    <message numerus="yes">
        <source>Up to date: %n model(s).</source>
        <translation>
            <numerusform>已更新，共 %n 个模型。</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>Modes</name>
    <message>
        <source>Works in a sandbox, without asking</source>
        <translation>在沙箱中工作，无需询问</translation>
    </message>
    <message>
        <source>No sandbox here, so commands ask</source>
        <translation>此处没有沙箱，运行命令前会询问</translation>
    </message>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Only reads; changes nothing</source>
        <translation>只读，不做任何修改</translation>
    </message>
    <message>
        <source>Ask</source>
        <translation>询问</translation>
    </message>
    <message>
        <source>Asks before edits and commands</source>
        <translation>编辑文件和运行命令前先询问</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Edits this workspace; asks before commands</source>
        <translation>可编辑此工作区，运行命令前先询问</translation>
    </message>
    <message>
        <source>Sandbox</source>
        <translation>沙箱</translation>
    </message>
    <message>
        <source>Auto</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Does everything without asking</source>
        <translation>一切操作都不再询问</translation>
    </message>
</context>
<context>
    <name>NewKeyPage</name>
    <message>
        <source>A key for {name}</source>
        <translation>{name} 的密钥</translation>
    </message>
    <message>
        <source>It is tested at once, and only ever sent to {origin}.</source>
        <translation>密钥会立即接受验证，且只会发送到 {origin}。</translation>
    </message>
    <message>
        <source>Paste it here</source>
        <translation>粘贴到此处</translation>
    </message>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
</context>
<context>
    <name>NoticeBar</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭提示</translation>
    </message>
</context>
<context>
    <name>Notifier</name>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Has a question for you</source>
        <translation>有问题要问你</translation>
    </message>
    <message>
        <source>Needs your approval</source>
        <translation>需要你批准</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Stopped at the step limit</source>
        <translation>已达步数上限而停止</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>已完成</translation>
    </message>
</context>
<context>
    <name>PasteForm</name>
    <message>
        <source>Add MCP servers</source>
        <translation>添加 MCP 服务器</translation>
    </message>
    <message>
        <source>Paste the JSON from a server&apos;s manual. A command in it runs with all your rights.</source>
        <translation>粘贴服务器文档中的 JSON。其中的命令将以你的全部权限运行。</translation>
    </message>
    <message>
        <source>JSON</source>
        <translation>JSON</translation>
    </message>
    <message>
        <source>Paste the JSON first.</source>
        <translation>请先粘贴 JSON。</translation>
    </message>
    <message>
        <source>That is over a million characters. Paste only the servers.</source>
        <translation>内容超过一百万个字符，请只粘贴服务器部分。</translation>
    </message>
</context>
<context>
    <name>PermissionsSection</name>
    <message>
        <source>What you have allowed with Always. A rule holds in its own workspace only.</source>
        <translation>你通过“始终允许”保存的规则，每条只在所属工作区内有效。</translation>
    </message>
    <message>
        <source>No rules yet. Answer an approval with Always to save one.</source>
        <translation>还没有规则。审批时选择“始终允许”即可保存一条。</translation>
    </message>
    <message>
        <source>Add a rule</source>
        <translation>添加规则</translation>
    </message>
    <message>
        <source>Remove the rule</source>
        <translation>移除规则</translation>
    </message>
    <message>
        <source>Edit the rule</source>
        <translation>编辑规则</translation>
    </message>
    <message>
        <source>Exactly this command</source>
        <translation>仅限这条命令</translation>
    </message>
    <message>
        <source>Commands that start like this</source>
        <translation>以此开头的命令</translation>
    </message>
    <message>
        <source>In the sandbox</source>
        <translation>在沙箱中</translation>
    </message>
    <message>
        <source>With all your rights</source>
        <translation>以你的全部权限</translation>
    </message>
    <message>
        <source>Sandboxed commands may connect to this site</source>
        <translation>沙箱中的命令可以连接此站点</translation>
    </message>
    <message>
        <source>Files in this workspace</source>
        <translation>此工作区中的文件</translation>
    </message>
    <message>
        <source>Every call of this tool</source>
        <translation>此工具的所有调用</translation>
    </message>
</context>
<context>
    <name>PickerList</name>
    <message>
        <source>Filter</source>
        <translation>筛选</translation>
    </message>
</context>
<context>
    <name>PlanCard</name>
    <message>
        <source>Plan</source>
        <translation>计划</translation>
    </message>
    <message>
        <source>Fold or unfold the plan</source>
        <translation>展开或折叠计划</translation>
    </message>
    <message>
        <source>Plan · {done} of {count}</source>
        <translation>计划 · {done}/{count}</translation>
    </message>
    <message>
        <source>to do</source>
        <translation>待办</translation>
    </message>
    <message>
        <source>in progress</source>
        <translation>进行中</translation>
    </message>
    <message>
        <source>done</source>
        <translation>已完成</translation>
    </message>
</context>
<context>
    <name>PlanOffer</name>
    <message>
        <source>The plan is ready</source>
        <translation>计划已就绪</translation>
    </message>
    <message>
        <source>Goes on in Edit mode: files change unasked, and commands still follow your rules.</source>
        <translation>以编辑模式继续：修改文件不再询问，命令仍按你的规则处理。</translation>
    </message>
    <message>
        <source>Goes on in Edit mode</source>
        <translation>将以编辑模式继续</translation>
    </message>
    <message>
        <source>Implement this plan</source>
        <translation>实施此计划</translation>
    </message>
</context>
<context>
    <name>PromptBar</name>
    <message>
        <source>Undo from here</source>
        <translation>从此处撤销</translation>
    </message>
    <message>
        <source>Edit and resend</source>
        <translation>编辑并重发</translation>
    </message>
    <message>
        <source>Fork from here</source>
        <translation>从此处分叉</translation>
    </message>
    <message>
        <source>Review this turn</source>
        <translation>审阅此回合</translation>
    </message>
    <message>
        <source>Actions for this prompt</source>
        <translation>对此提问的操作</translation>
    </message>
</context>
<context>
    <name>ProviderForm</name>
    <message>
        <source>Add a provider</source>
        <translation>添加服务商</translation>
    </message>
    <message>
        <source>Service</source>
        <translation>服务</translation>
    </message>
    <message>
        <source>Other</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Protocol</source>
        <translation>协议</translation>
    </message>
    <message>
        <source>Saved key</source>
        <translation>保存的密钥</translation>
    </message>
    <message>
        <source>From a variable</source>
        <translation>来自环境变量</translation>
    </message>
    <message>
        <source>No key</source>
        <translation>无需密钥</translation>
    </message>
    <message>
        <source>Hidden; type to replace it</source>
        <translation>已隐藏，输入新值即可替换</translation>
    </message>
    <message>
        <source>Paste it here</source>
        <translation>粘贴到此处</translation>
    </message>
    <message>
        <source>Add a header</source>
        <translation>添加请求头</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Base URL</source>
        <translation>接口地址（Base URL）</translation>
    </message>
    <message>
        <source>Key</source>
        <translation>密钥</translation>
    </message>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
    <message>
        <source>Environment variable</source>
        <translation>环境变量</translation>
    </message>
    <message>
        <source>Headers sent with each request</source>
        <translation>随每个请求发送的请求头</translation>
    </message>
    <message>
        <source>There is a provider of that name already. Choose another.</source>
        <translation>已有同名服务商，请换一个名称。</translation>
    </message>
</context>
<context>
    <name>ProvidersSection</name>
    <message>
        <source>The services that Holdfast sends requests to.</source>
        <translation>Holdfast 会向这些服务发送请求。</translation>
    </message>
    <message>
        <source>Add a provider…</source>
        <translation>添加服务商…</translation>
    </message>
    <message>
        <source>No providers yet. Add one by its address, or sign in under Accounts.</source>
        <translation>还没有服务商。可按地址添加，或在“账号”中登录。</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>No key</source>
        <translation>无需密钥</translation>
    </message>
    <message>
        <source>{variable} is not set</source>
        <translation>未设置 {variable}</translation>
    </message>
    <message>
        <source>Key from {variable}</source>
        <translation>密钥来自 {variable}</translation>
    </message>
    <message>
        <source>Key from a command</source>
        <translation>密钥来自命令</translation>
    </message>
    <message>
        <source>Saved key</source>
        <translation>保存的密钥</translation>
    </message>
    <message>
        <source>Signs in with the account {account}</source>
        <translation>使用账号 {account} 登录</translation>
    </message>
    <message>
        <source>Runs on this computer</source>
        <translation>在本机运行</translation>
    </message>
    <message>
        <source>Test</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>Testing…</source>
        <translation>正在测试…</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Saving…</source>
        <translation>正在保存…</translation>
    </message>
    <message>
        <source>Test and save</source>
        <translation>测试并保存</translation>
    </message>
    <message>
        <source>Name the variable that holds the key.</source>
        <translation>请填写存放密钥的环境变量名。</translation>
    </message>
    <message>
        <source>Paste the key for {origin}. A saved key is never sent to another address.</source>
        <translation>请粘贴 {origin} 的密钥。已保存的密钥绝不会发送到其他地址。</translation>
    </message>
    <message numerus="yes">
        <source>It answers. Holdfast knows %n model(s) there.</source>
        <translation>
            <numerusform>连接成功，已知 %n 个模型。</numerusform>
        </translation>
    </message>
    <message>
        <source>No list of models was found at this address, so the path and key are not confirmed.</source>
        <translation>此地址下未找到模型列表，因此无法确认路径和密钥是否正确。</translation>
    </message>
    <message>
        <source>{problem} Your key is kept in memory, until Holdfast closes.</source>
        <translation>{problem} 密钥只保存在内存中，Holdfast 关闭后即失效。</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Its settings and its key or sign-in are deleted. Its conversations stay, and need another model.</source>
        <translation>它的设置以及密钥或登录凭据将被删除。相关对话会保留，但需要改用其他模型。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>QueueCard</name>
    <message>
        <source>Queued messages</source>
        <translation>排队中的消息</translation>
    </message>
    <message>
        <source>{count} queued · sent in order when this turn ends</source>
        <translation>{count} 条排队中 · 本回合结束后依次发送</translation>
    </message>
    <message>
        <source>{count} queued · held until you send one</source>
        <translation>{count} 条排队中 · 已暂停，等待你手动发送</translation>
    </message>
    <message>
        <source>{count} steering · joins this turn at its next step</source>
        <translation>{count} 条引导 · 将在下一步加入本回合</translation>
    </message>
    <message>
        <source>Edit the queued message</source>
        <translation>编辑排队中的消息</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
</context>
<context>
    <name>QueuedRow</name>
    <message>
        <source>joins at the next step</source>
        <translation>将在下一步加入</translation>
    </message>
    <message>
        <source>Send now</source>
        <translation>立即发送</translation>
    </message>
    <message>
        <source>Edit the queued message</source>
        <translation>编辑排队中的消息</translation>
    </message>
    <message>
        <source>Remove the queued message</source>
        <translation>移除排队中的消息</translation>
    </message>
</context>
<context>
    <name>RedoBar</name>
    <message>
        <source>Undone</source>
        <translation>已撤销</translation>
    </message>
    <message>
        <source>Undone. You can redo until you send again.</source>
        <translation>已撤销。再次发送前都可以重做。</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
</context>
<context>
    <name>RemoteFolderDialog</name>
    <message>
        <source>Open remote folder</source>
        <translation>打开远程文件夹</translation>
    </message>
    <message>
        <source>Machine</source>
        <translation>机器</translation>
    </message>
    <message>
        <source>Machines and folders</source>
        <translation>机器和文件夹</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>Choose a host from your ssh config, or type USER@HOST.</source>
        <translation>从 ssh 配置中选择主机，或输入 用户@主机。</translation>
    </message>
    <message>
        <source>Choose a folder on {machine}, or type its path.</source>
        <translation>选择 {machine} 上的文件夹，或输入其路径。</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Folder</source>
        <translation>文件夹</translation>
    </message>
</context>
<context>
    <name>Requests</name>
    <message numerus="yes">
        <source>%n request(s)</source>
        <translation>
            <numerusform>%n 个请求</numerusform>
        </translation>
    </message>
    <message>
        <source>No request has ended yet</source>
        <translation>还没有已结束的请求</translation>
    </message>
    <message>
        <source>{count} retried</source>
        <translation>{count} 次重试</translation>
    </message>
    <message>
        <source>summary</source>
        <translation>摘要</translation>
    </message>
    <message>
        <source>for a tool</source>
        <translation>供工具使用</translation>
    </message>
    <message>
        <source>subagent</source>
        <translation>子智能体</translation>
    </message>
    <message>
        <source>title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>commit message</source>
        <translation>提交说明</translation>
    </message>
    <message>
        <source>retry {number}</source>
        <translation>第 {number} 次重试</translation>
    </message>
    <message>
        <source>first token {time}</source>
        <translation>首个 token {time}</translation>
    </message>
    <message>
        <source>{count} in</source>
        <translation>输入 {count}</translation>
    </message>
    <message>
        <source>{share} cached</source>
        <translation>缓存命中 {share}</translation>
    </message>
    <message>
        <source>{count} out</source>
        <translation>输出 {count}</translation>
    </message>
    <message>
        <source>{count} ms</source>
        <translation>{count} 毫秒</translation>
    </message>
    <message>
        <source>{count} s</source>
        <translation>{count} 秒</translation>
    </message>
</context>
<context>
    <name>ReviewActions</name>
    <message>
        <source>A file changed while this was open, so nothing was done. Check the list again.</source>
        <translation>此窗口打开期间有文件发生了变化，因此未执行任何操作。请重新核对列表。</translation>
    </message>
</context>
<context>
    <name>ReviewPanel</name>
    <message>
        <source>Review</source>
        <translation>审阅</translation>
    </message>
    <message>
        <source>Changes</source>
        <translation>更改</translation>
    </message>
    <message>
        <source>Requests</source>
        <translation>请求</translation>
    </message>
    <message>
        <source>Diff</source>
        <translation>差异</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Prompt</source>
        <translation>提问</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>文本</translation>
    </message>
</context>
<context>
    <name>Rows</name>
    <message>
        <source>Summary of the conversation so far</source>
        <translation>此前对话的摘要</translation>
    </message>
    <message>
        <source>Thinking…</source>
        <translation>思考中…</translation>
    </message>
    <message>
        <source>Thought</source>
        <translation>思考过程</translation>
    </message>
    <message>
        <source>Partial answer</source>
        <translation>未完成的回答</translation>
    </message>
    <message>
        <source>Open the whole text</source>
        <translation>查看全文</translation>
    </message>
    <message>
        <source>Open the whole prompt</source>
        <translation>查看完整提问</translation>
    </message>
    <message numerus="yes">
        <source>%n source(s)</source>
        <translation>
            <numerusform>%n 个来源</numerusform>
        </translation>
    </message>
    <message>
        <source>Open the whole diff</source>
        <translation>查看完整差异</translation>
    </message>
    <message>
        <source>Open the whole output</source>
        <translation>查看完整输出</translation>
    </message>
    <message>
        <source>lines not shown: {count}</source>
        <translation>未显示 {count} 行</translation>
    </message>
    <message>
        <source>Open the file</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message numerus="yes">
        <source>%n file(s) changed</source>
        <translation>
            <numerusform>更改了 %n 个文件</numerusform>
        </translation>
    </message>
    <message>
        <source>Review</source>
        <translation>审阅</translation>
    </message>
    <message>
        <source>and {count} more</source>
        <translation>另有 {count} 个</translation>
    </message>
    <message>
        <source>new</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>deleted</source>
        <translation>已删除</translation>
    </message>
    <message>
        <source>Skill</source>
        <translation>技能</translation>
    </message>
    <message>
        <source>Read</source>
        <translation>读取</translation>
    </message>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Write</source>
        <translation>写入</translation>
    </message>
    <message>
        <source>Edit</source>
        <translation>编辑</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Fetch</source>
        <translation>获取网页</translation>
    </message>
    <message>
        <source>Search the web</source>
        <translation>搜索网页</translation>
    </message>
    <message>
        <source>Subagent</source>
        <translation>子智能体</translation>
    </message>
    <message>
        <source>Update the plan</source>
        <translation>更新计划</translation>
    </message>
    <message>
        <source>Ask</source>
        <translation>询问</translation>
    </message>
    <message>
        <source>interrupted</source>
        <translation>已中断</translation>
    </message>
    <message>
        <source>waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>running…</source>
        <translation>运行中…</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>not run</source>
        <translation>未运行</translation>
    </message>
    <message>
        <source>interrupted, effect unknown</source>
        <translation>已中断，结果未知</translation>
    </message>
    <message>
        <source>{count} h</source>
        <translation>{count} 小时</translation>
    </message>
    <message>
        <source>{count} min</source>
        <translation>{count} 分</translation>
    </message>
    <message>
        <source>{count} s</source>
        <translation>{count} 秒</translation>
    </message>
    <message>
        <source>Worked</source>
        <translation>工作过程</translation>
    </message>
    <message>
        <source>Worked for {time}</source>
        <translation>工作了 {time}</translation>
    </message>
    <message numerus="yes">
        <source>Read %n file(s)</source>
        <translation>
            <numerusform>读取了 %n 个文件</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%n search(es)</source>
        <translation>
            <numerusform>搜索了 %n 次</numerusform>
        </translation>
    </message>
    <message>
        <source>{files}, {searches}</source>
        <translation>{files}，{searches}</translation>
    </message>
    <message>
        <source>Copied</source>
        <translation>已复制</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Stopped by you</source>
        <translation>已由你停止</translation>
    </message>
    <message>
        <source>Interrupted here</source>
        <translation>在此处中断</translation>
    </message>
    <message>
        <source>The answer broke off here</source>
        <translation>回答在此处断开</translation>
    </message>
</context>
<context>
    <name>RuleForm</name>
    <message>
        <source>Edit the rule</source>
        <translation>编辑规则</translation>
    </message>
    <message>
        <source>Add a rule</source>
        <translation>添加规则</translation>
    </message>
    <message>
        <source>Commands that start like this</source>
        <translation>以此开头的命令</translation>
    </message>
    <message>
        <source>Exactly this command</source>
        <translation>仅限这条命令</translation>
    </message>
    <message>
        <source>A site</source>
        <translation>一个站点</translation>
    </message>
    <message>
        <source>In the sandbox</source>
        <translation>在沙箱中</translation>
    </message>
    <message>
        <source>With all your rights</source>
        <translation>以你的全部权限</translation>
    </message>
    <message>
        <source>Command or site</source>
        <translation>命令或站点</translation>
    </message>
    <message>
        <source>What it allows</source>
        <translation>允许的范围</translation>
    </message>
    <message>
        <source>Where it runs</source>
        <translation>运行位置</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
</context>
<context>
    <name>SavedCopiesDialog</name>
    <message>
        <source>Restore overwritten files</source>
        <translation>恢复被覆盖的文件</translation>
    </message>
    <message>
        <source>Undo keeps what it overwrote for 30 days. Restoring a file saves the present one first.</source>
        <translation>撤销所覆盖的内容会保留 30 天。恢复文件前会先保存当前的文件。</translation>
    </message>
    <message>
        <source>There is nothing here. Undo keeps what it overwrites for 30 days, if it may be yours.</source>
        <translation>这里没有内容。撤销所覆盖的内容如果可能是你的，会保留 30 天。</translation>
    </message>
    <message>
        <source>Saved copies</source>
        <translation>已保存的副本</translation>
    </message>
    <message>
        <source>Files to restore</source>
        <translation>要恢复的文件</translation>
    </message>
    <message>
        <source>Delete copies…</source>
        <translation>删除副本…</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Restore</source>
        <translation>恢复</translation>
    </message>
    <message numerus="yes">
        <source>%n file(s)</source>
        <translation>
            <numerusform>%n 个文件</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>SearchedViewer</name>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>No matches</source>
        <translation>无匹配项</translation>
    </message>
</context>
<context>
    <name>Section</name>
    <message>
        <source>Back</source>
        <translation>返回</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>config.toml has a mistake. Mend it in your editor; this page then comes back.</source>
        <translation>config.toml 有错误。在编辑器中改正后，此页面即可恢复。</translation>
    </message>
    <message>
        <source>Check again</source>
        <translation>重新检查</translation>
    </message>
    <message>
        <source>Open config.toml</source>
        <translation>打开 config.toml</translation>
    </message>
</context>
<context>
    <name>Server</name>
    <message>
        <source> (optional)</source>
        <translation>（可选）</translation>
    </message>
    <message>
        <source> (skip for {value})</source>
        <translation>（跳过则使用 {value}）</translation>
    </message>
    <message>
        <source> A model name with a dot needs quotes: [providers.{provider}.models.&quot;{start}.{rest}&quot;].</source>
        <translation>带点的模型名需要加引号：[providers.{provider}.models.&quot;{start}.{rest}&quot;]。</translation>
    </message>
    <message>
        <source> Did you mean {choices}?</source>
        <translation>你是想写 {choices} 吗？</translation>
    </message>
    <message>
        <source> It belongs {place}.</source>
        <translation>它应当{place}。</translation>
    </message>
    <message>
        <source> It blocks the calls that it guards.</source>
        <translation>它会阻止它所把关的调用。</translation>
    </message>
    <message>
        <source> The presets are: {names}.</source>
        <translation>可用的预设有：{names}。</translation>
    </message>
    <message>
        <source> The settings here are: {names}.</source>
        <translation>此处可用的设置有：{names}。</translation>
    </message>
    <message>
        <source> and {count} more</source>
        <translation>，另有 {count} 个</translation>
    </message>
    <message>
        <source> for {found}</source>
        <translation>（用于 {found}）</translation>
    </message>
    <message>
        <source> through the proxy {proxy}</source>
        <translation>（经代理 {proxy}）</translation>
    </message>
    <message>
        <source>&quot;{named}&quot; comes from your options or chosen effort, so change it there.</source>
        <translation>“{named}”来自你的选项或所选的思考强度，请在那里修改。</translation>
    </message>
    <message>
        <source>&quot;{one}&quot; or &quot;{other}&quot;</source>
        <translation>“{one}”或“{other}”</translation>
    </message>
    <message>
        <source>&quot;{text}&quot;</source>
        <translation>“{text}”</translation>
    </message>
    <message>
        <source>/{name} cannot be used ({file}): {why}</source>
        <translation>/{name} 无法使用（{file}）：{why}</translation>
    </message>
    <message>
        <source>/{name} cannot be used: {file} has no prompt.</source>
        <translation>/{name} 无法使用：{file} 中没有提示词。</translation>
    </message>
    <message>
        <source>/{name} would make a prompt of over {longest_prompt} characters.</source>
        <translation>/{name} 生成的消息将超过 {longest_prompt} 个字符。</translation>
    </message>
    <message>
        <source>/{name} {problem}. Type: /{name} {hint}</source>
        <translation>/{name} {problem}。请输入：/{name} {hint}</translation>
    </message>
    <message>
        <source>A PDF or video</source>
        <translation>PDF 或视频</translation>
    </message>
    <message>
        <source>A commit needs a message and at least one file.</source>
        <translation>提交需要一条说明和至少一个文件。</translation>
    </message>
    <message>
        <source>A copy is missing from the file history.</source>
        <translation>文件历史中缺少一份副本。</translation>
    </message>
    <message>
        <source>A file</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>A hook kept the prompt from the model.</source>
        <translation>一个钩子阻止了该消息发送给模型。</translation>
    </message>
    <message>
        <source>A model must be a GGUF file, or be written &quot;hf:OWNER/REPO/FILE.gguf&quot;.</source>
        <translation>模型必须是 GGUF 文件，或写成 &quot;hf:OWNER/REPO/FILE.gguf&quot;。</translation>
    </message>
    <message>
        <source>A path has at most {max_path_chars} characters, and no NUL.</source>
        <translation>路径最多 {max_path_chars} 个字符，且不能含有 NUL。</translation>
    </message>
    <message>
        <source>A prompt may mention at most {most_mentions} MCP resources.</source>
        <translation>一条消息最多可以提及 {most_mentions} 个 MCP 资源。</translation>
    </message>
    <message>
        <source>A prompt to a remote may have at most {limit} MB of files.</source>
        <translation>发往远程的提示最多可带 {limit} MB 的文件。</translation>
    </message>
    <message>
        <source>A pull request needs GitHub&apos;s gh program, which is not installed.</source>
        <translation>创建拉取请求需要 GitHub 的 gh 程序，但它尚未安装。</translation>
    </message>
    <message>
        <source>A record in Holdfast&apos;s database is damaged. Holdfast has not replaced it.</source>
        <translation>Holdfast 的数据库中有一条记录已损坏。Holdfast 没有替换它。</translation>
    </message>
    <message>
        <source>A server on another machine cannot run api_key_command on this one.</source>
        <translation>另一台机器上的服务器不能在本机运行 api_key_command。</translation>
    </message>
    <message>
        <source>A subagent&apos;s conversation can only be read or stopped.</source>
        <translation>子智能体的对话只能查看或停止。</translation>
    </message>
    <message>
        <source>A terminal takes lines of up to {longest_input_line} bytes. Use a file for more.</source>
        <translation>终端每行最多接受 {longest_input_line} 字节。更多内容请使用文件。</translation>
    </message>
    <message>
        <source>A text file</source>
        <translation>文本文件</translation>
    </message>
    <message>
        <source>A turn is already running in this conversation.</source>
        <translation>此对话中已有回合正在运行。</translation>
    </message>
    <message>
        <source>A worktree starts from a commit, and this repository has none yet. Commit first.</source>
        <translation>工作树要从一个提交开始，而此仓库还没有提交。请先提交。</translation>
    </message>
    <message>
        <source>A {operation} is in progress in {folder}. Finish or abort it first.</source>
        <translation>{folder} 中正在进行 {operation}。请先完成或中止它。</translation>
    </message>
    <message>
        <source>A {operation} is in progress there. Finish or abort it first.</source>
        <translation>那里正在进行 {operation}。请先完成或中止它。</translation>
    </message>
    <message>
        <source>A {operation} is in progress, and is committed whole. Also choose: {names}.</source>
        <translation>正在进行 {operation}，必须整体提交。请同时选择：{names}。</translation>
    </message>
    <message>
        <source>Add credit or raise the limit with the service, or choose another model.</source>
        <translation>请向该服务充值或提高限额，或换一个模型。</translation>
    </message>
    <message>
        <source>All was put back but these files:</source>
        <translation>除以下文件外，其余均已恢复：</translation>
    </message>
    <message>
        <source>Another file is now at {old_path}, so nothing was done.</source>
        <translation>{old_path} 处现在是另一个文件，因此未做任何操作。</translation>
    </message>
    <message>
        <source>Another program has locked it. Close that program, then go on.</source>
        <translation>另一个程序锁定了它。请关闭该程序后继续。</translation>
    </message>
    <message>
        <source>Another program keeps the folder of {path} locked, so nothing was written.</source>
        <translation>另一个程序一直锁定着 {path} 所在的文件夹，因此未写入任何内容。</translation>
    </message>
    <message>
        <source>AppArmor blocks the sandbox ({cause}). {advice}</source>
        <translation>AppArmor 阻止了沙箱（{cause}）。{advice}</translation>
    </message>
    <message>
        <source>Bubblewrap is not installed, and the sandbox needs it.</source>
        <translation>沙箱需要 Bubblewrap，但它尚未安装。</translation>
    </message>
    <message>
        <source>Cannot attach @{handle}:{typed}. The MCP server {name} {error}</source>
        <translation>无法附加 @{handle}:{typed}。MCP 服务器 {name} {error}</translation>
    </message>
    <message>
        <source>Cannot attach {path}: {cause}</source>
        <translation>无法附加 {path}：{cause}</translation>
    </message>
    <message>
        <source>Cannot attach {path}: {why}</source>
        <translation>无法附加 {path}：{why}</translation>
    </message>
    <message>
        <source>Change files in this workspace</source>
        <translation>修改此工作区中的文件</translation>
    </message>
    <message>
        <source>Change what the service names, or choose another model.</source>
        <translation>请修改服务指出的内容，或换一个模型。</translation>
    </message>
    <message>
        <source>Change {count} files?</source>
        <translation>修改 {count} 个文件？</translation>
    </message>
    <message>
        <source>Change {path}</source>
        <translation>修改 {path}</translation>
    </message>
    <message>
        <source>Check api_key_command under {table}, and that its program is signed in.</source>
        <translation>请检查 {table} 下的 api_key_command，并确认其程序已登录。</translation>
    </message>
    <message>
        <source>Check that it is running, and its address.</source>
        <translation>请确认它正在运行，并检查其地址。</translation>
    </message>
    <message>
        <source>Check that the disk has space and is connected, then go on.</source>
        <translation>请确认磁盘有空间且已连接，然后继续。</translation>
    </message>
    <message>
        <source>Check that you may write to it and to its folder.</source>
        <translation>请确认你有权写入它及其所在的文件夹。</translation>
    </message>
    <message>
        <source>Check the address and the connection.</source>
        <translation>请检查地址和网络连接。</translation>
    </message>
    <message>
        <source>Check the connection, the proxy and the provider&apos;s base_url; `holdfast doctor` tests them.</source>
        <translation>请检查网络连接、代理和服务商的 base_url；`holdfast doctor` 可以测试它们。</translation>
    </message>
    <message>
        <source>Check the key in the environment variable {name}, and start Holdfast again.</source>
        <translation>请检查环境变量 {name} 中的密钥，然后重新启动 Holdfast。</translation>
    </message>
    <message>
        <source>Check the key, and that it belongs to this service.</source>
        <translation>请检查密钥，并确认它属于此服务。</translation>
    </message>
    <message>
        <source>Check the model&apos;s name, and base_url and api under {table}: most base URLs end in /v1.</source>
        <translation>请检查模型名称，以及 {table} 下的 base_url 和 api：多数基础地址以 /v1 结尾。</translation>
    </message>
    <message>
        <source>Check the model&apos;s name; `holdfast models` lists the names.</source>
        <translation>请检查模型名称；`holdfast models` 会列出所有名称。</translation>
    </message>
    <message>
        <source>Check the provider&apos;s base_url and headers, and the proxy&apos;s address.</source>
        <translation>请检查服务商的 base_url 和 headers，以及代理的地址。</translation>
    </message>
    <message>
        <source>Check the provider&apos;s base_url.</source>
        <translation>请检查服务商的 base_url。</translation>
    </message>
    <message>
        <source>Check whether its base_url should start with http:// instead.</source>
        <translation>请检查其 base_url 是否应以 http:// 开头。</translation>
    </message>
    <message>
        <source>Choose none</source>
        <translation>请不要选择强度</translation>
    </message>
    <message>
        <source>Choose one of: {names}</source>
        <translation>请选择其中之一：{names}</translation>
    </message>
    <message>
        <source>Claude Code has it for this folder only. Holdfast will have it in every workspace.</source>
        <translation>Claude Code 只在此文件夹中使用它。Holdfast 会在所有工作区中使用它。</translation>
    </message>
    <message>
        <source>Create {path}</source>
        <translation>创建 {path}</translation>
    </message>
    <message>
        <source>Delete {path}</source>
        <translation>删除 {path}</translation>
    </message>
    <message>
        <source>Downloading {name} ({size}) from Hugging Face: {share}%.</source>
        <translation>正在从 Hugging Face 下载 {name}（{size}）：{share}%。</translation>
    </message>
    <message>
        <source>Draft an AGENTS.md for this project</source>
        <translation>为此项目起草 AGENTS.md</translation>
    </message>
    <message>
        <source>Fetch a page from {site}?</source>
        <translation>从 {site} 获取网页？</translation>
    </message>
    <message>
        <source>Fetch pages from {site} in this workspace</source>
        <translation>在此工作区中从 {site} 获取网页</translation>
    </message>
    <message>
        <source>Git is not installed, or is not on the PATH.</source>
        <translation>Git 未安装，或不在 PATH 中。</translation>
    </message>
    <message>
        <source>Git&apos;s files or history may hold a secret, which this command could show the model.</source>
        <translation>Git 的文件或历史中可能含有机密，此命令可能会把它展示给模型。</translation>
    </message>
    <message>
        <source>Git, a hook or an MCP server runs what is in {path}.</source>
        <translation>Git、钩子或 MCP 服务器会运行 {path} 中的内容。</translation>
    </message>
    <message>
        <source>Give it api = &quot;{api}&quot;.</source>
        <translation>请为它设置 api = &quot;{api}&quot;。</translation>
    </message>
    <message>
        <source>Go on to ask again, or choose a model that is better at using tools.</source>
        <translation>可以继续以再次请求，或换一个更擅长使用工具的模型。</translation>
    </message>
    <message>
        <source>Have the model review the changes</source>
        <translation>让模型审阅更改</translation>
    </message>
    <message>
        <source>Holdfast cannot give to an MCP server. Remove it to run the server unconfined</source>
        <translation>Holdfast 无法为 MCP 服务器提供此功能。删除它即可不受限制地运行该服务器</translation>
    </message>
    <message>
        <source>Holdfast cannot use its database {path}</source>
        <translation>Holdfast 无法使用其数据库 {path}</translation>
    </message>
    <message>
        <source>Holdfast cannot write in {folder}: {cause}.</source>
        <translation>Holdfast 无法写入 {folder}：{cause}。</translation>
    </message>
    <message>
        <source>Holdfast cannot write {file}: {cause}.</source>
        <translation>Holdfast 无法写入 {file}：{cause}。</translation>
    </message>
    <message>
        <source>Holdfast cannot write {lock_file}: {cause}.</source>
        <translation>Holdfast 无法写入 {lock_file}：{cause}。</translation>
    </message>
    <message>
        <source>Holdfast could not register itself. {message} {own_client}</source>
        <translation>Holdfast 无法自行注册。{message}{own_client}</translation>
    </message>
    <message>
        <source>Holdfast did not try again.</source>
        <translation>Holdfast 没有重试。</translation>
    </message>
    <message>
        <source>Holdfast does not run. Put the token in headers, as {example}, or sign in</source>
        <translation>Holdfast 不会运行它。请以 {example} 的形式把令牌写入 headers，或者登录</translation>
    </message>
    <message>
        <source>Holdfast has no sandbox for Windows.</source>
        <translation>Holdfast 在 Windows 上没有沙箱。</translation>
    </message>
    <message>
        <source>Holdfast has no sandbox for this system.</source>
        <translation>Holdfast 在此系统上没有沙箱。</translation>
    </message>
    <message>
        <source>Holdfast met an internal error ({kind}). Its log has the details.</source>
        <translation>Holdfast 遇到内部错误（{kind}）。详情见日志。</translation>
    </message>
    <message>
        <source>Holdfast tried {sent} times.</source>
        <translation>Holdfast 已尝试 {sent} 次。</translation>
    </message>
    <message>
        <source>I have opened it</source>
        <translation>我已打开</translation>
    </message>
    <message>
        <source>If it needs a key, put that in an environment variable, and name it with api_key_env under {table}.</source>
        <translation>如果它需要密钥，请把密钥放进环境变量，并在 {table} 下用 api_key_env 指明该变量。</translation>
    </message>
    <message>
        <source>If this is a Coding Plan&apos;s key, it works only with the preset zai-coding.</source>
        <translation>如果这是 Coding Plan 的密钥，它只能用于预设 zai-coding。</translation>
    </message>
    <message>
        <source>If this lasts, check the provider&apos;s base_url and api, and any sign-in to the network.</source>
        <translation>如果问题持续，请检查服务商的 base_url 和 api，以及网络是否需要登录。</translation>
    </message>
    <message>
        <source>If you allow this command, it runs outside the sandbox.</source>
        <translation>如果允许此命令，它将在沙箱之外运行。</translation>
    </message>
    <message>
        <source>If you trust that address, put it in the provider&apos;s base_url.</source>
        <translation>如果你信任该地址，请把它填入服务商的 base_url。</translation>
    </message>
    <message>
        <source>If you trust this address, open it in your browser:
{url}</source>
        <translation>如果你信任此地址，请在浏览器中打开：
{url}</translation>
    </message>
    <message>
        <source>If your organisation has its own certificate authority, set its file as ca_file under [network].</source>
        <translation>如果你的组织有自己的证书颁发机构，请在 [network] 下把其文件设为 ca_file。</translation>
    </message>
    <message>
        <source>In {source}, a {event} entry is left out: {error}.</source>
        <translation>已略过 {source} 中的一个 {event} 条目：{error}。</translation>
    </message>
    <message>
        <source>In {source}, the {hook} cannot run: {problem}.{blocks}</source>
        <translation>{source} 中的 {hook} 无法运行：{problem}。{blocks}</translation>
    </message>
    <message>
        <source>In {source}, these are not events that Holdfast has: {names}.</source>
        <translation>Holdfast 不支持 {source} 中的这些事件：{names}。</translation>
    </message>
    <message>
        <source>Installing with its Python failed: {why}</source>
        <translation>使用其 Python 安装失败：{why}</translation>
    </message>
    <message>
        <source>Internal error ({kind}). See the log.</source>
        <translation>内部错误（{kind}）。请查看日志。</translation>
    </message>
    <message>
        <source>It could not be written. {problems}</source>
        <translation>无法写入。{problems}</translation>
    </message>
    <message>
        <source>It does not describe itself.</source>
        <translation>它没有提供自身的描述信息。</translation>
    </message>
    <message>
        <source>It gave no answer for {seconds} s.</source>
        <translation>对方 {seconds} 秒未应答。</translation>
    </message>
    <message>
        <source>It gave no reason.</source>
        <translation>对方未说明原因。</translation>
    </message>
    <message>
        <source>It gives no POSIX shell with uname. A remote must run Linux or macOS.</source>
        <translation>该机器没有带 uname 的 POSIX shell。远程机器必须运行 Linux 或 macOS。</translation>
    </message>
    <message>
        <source>It has no Python 3.11 or later.</source>
        <translation>该机器上没有 Python 3.11 或更高版本。</translation>
    </message>
    <message>
        <source>It has no {program}.</source>
        <translation>该机器上没有 {program}。</translation>
    </message>
    <message>
        <source>It is a binary file. Text, images, PDFs and video can be attached.</source>
        <translation>它是二进制文件。可以附加文本、图片、PDF 和视频。</translation>
    </message>
    <message>
        <source>It is added switched off, as Codex bars some tools. List the others in `tools`.</source>
        <translation>由于 Codex 禁用了它的部分工具，添加后它处于关闭状态。请在 `tools` 中列出其余工具。</translation>
    </message>
    <message>
        <source>It is damaged; Holdfast never replaces it. Restore a backup, or move it aside to start afresh.</source>
        <translation>它已损坏；Holdfast 绝不会替换它。请从备份恢复，或将它移走以重新开始。</translation>
    </message>
    <message>
        <source>It is not a regular file.</source>
        <translation>它不是普通文件。</translation>
    </message>
    <message>
        <source>It {problem}</source>
        <translation>它{problem}</translation>
    </message>
    <message>
        <source>Its answer had begun, and broke off.</source>
        <translation>回答已经开始，但中途断开。</translation>
    </message>
    <message>
        <source>Its data is not base64.</source>
        <translation>其数据不是 base64。</translation>
    </message>
    <message>
        <source>Its key comes from running: {command}</source>
        <translation>它的密钥通过运行此命令获得：{command}</translation>
    </message>
    <message>
        <source>Its key comes from the variable {name}.</source>
        <translation>它的密钥来自变量 {name}。</translation>
    </message>
    <message>
        <source>Its key is not copied. Give it under Providers in Settings, or with holdfast login.</source>
        <translation>它的密钥不会被复制。请在设置的“服务商”中或用 holdfast login 提供。</translation>
    </message>
    <message>
        <source>Its limit on requests at once is reached: let another conversation finish first.</source>
        <translation>已达到其并发请求上限：请先等另一个对话结束。</translation>
    </message>
    <message>
        <source>Its own list of models is left out.</source>
        <translation>它自己的模型列表未包含在内。</translation>
    </message>
    <message>
        <source>Its owner changed.</source>
        <translation>其所有者已更改。</translation>
    </message>
    <message>
        <source>Its permissions changed from {mode} to {new_mode}.</source>
        <translation>其权限从 {mode} 改为 {new_mode}。</translation>
    </message>
    <message>
        <source>Its reason: “{why}”</source>
        <translation>理由：“{why}”</translation>
    </message>
    <message>
        <source>Its server&apos;s answer makes no sense.</source>
        <translation>无法理解其服务器的应答。</translation>
    </message>
    <message>
        <source>Job {id} takes no input. Only one that bash runs with `background` does.</source>
        <translation>任务 {id} 不接受输入。只有 bash 以 `background` 运行的任务才接受。</translation>
    </message>
    <message>
        <source>Job {id} {ending}, so it takes no input.</source>
        <translation>任务 {id} {ending}，因此不接受输入。</translation>
    </message>
    <message>
        <source>Job {job_id} no longer runs</source>
        <translation>任务 {job_id} 已不再运行</translation>
    </message>
    <message>
        <source>Keys stay out of this file: put it in an environment variable, and name that with api_key_env.</source>
        <translation>密钥不应写在此文件中：请把它放进环境变量，并用 api_key_env 指明该变量。</translation>
    </message>
    <message>
        <source>Let sandboxed commands connect to {site} in this workspace</source>
        <translation>在此工作区中让沙箱内的命令连接 {site}</translation>
    </message>
    <message>
        <source>Let sandboxed commands connect to {site}?</source>
        <translation>允许沙箱内的命令连接 {site}？</translation>
    </message>
    <message>
        <source>Let {tool} use the network?</source>
        <translation>允许 {tool} 使用网络？</translation>
    </message>
    <message>
        <source>Load the model with a larger Context Length, or with: lms load --context-length 64000.</source>
        <translation>请用更大的 Context Length 加载模型，或运行：lms load --context-length 64000。</translation>
    </message>
    <message>
        <source>Neither this worktree&apos;s branch nor its saved files are in the repository any more.</source>
        <translation>此工作树的分支和已保存的文件都已不在仓库中。</translation>
    </message>
    <message>
        <source>No</source>
        <translation>否</translation>
    </message>
    <message>
        <source>No branch is checked out. Create a branch, then push it.</source>
        <translation>当前未检出任何分支。请先创建分支，再推送。</translation>
    </message>
    <message>
        <source>No change to {path} is recorded for that turn.</source>
        <translation>该回合没有记录对 {path} 的更改。</translation>
    </message>
    <message>
        <source>No job is running.</source>
        <translation>没有正在运行的任务。</translation>
    </message>
    <message>
        <source>No key is saved.</source>
        <translation>没有已保存的密钥。</translation>
    </message>
    <message>
        <source>No model is chosen. Put model = &quot;{provider}/MODEL&quot; at the top of {file}; `holdfast models` lists the names.</source>
        <translation>尚未选择模型。请在 {file} 的开头写上 model = &quot;{provider}/MODEL&quot;；`holdfast models` 会列出所有名称。</translation>
    </message>
    <message>
        <source>No model is set up. Run `holdfast login`, set one of {names} in the environment, or name a provider and a model in {file}, such as model = &quot;ollama/qwen3&quot;.</source>
        <translation>尚未设置模型。请运行 `holdfast login`，或在环境中设置 {names} 之一，或在 {file} 中写明服务商和模型，例如 model = &quot;ollama/qwen3&quot;。</translation>
    </message>
    <message>
        <source>No sign-in service was found for {address}. {message} If the server takes a token, put that in its headers.</source>
        <translation>找不到 {address} 的登录服务。{message}如果该服务器接受令牌，请把令牌写入其 headers。</translation>
    </message>
    <message>
        <source>Not covered: what commands do to files that git ignores, to files over {size} MB, to git&apos;s own data, and outside the workspace.</source>
        <translation>不包括：命令对 git 忽略的文件、超过 {size} MB 的文件、git 自身的数据以及工作区之外所做的更改。</translation>
    </message>
    <message>
        <source>Nothing was committed, since these have no change: {unknown}.</source>
        <translation>未提交任何内容，因为这些文件没有更改：{unknown}。</translation>
    </message>
    <message>
        <source>Nothing was done, since no copy could be saved in {folder}: {error}.</source>
        <translation>无法在 {folder} 中保存副本，因此未做任何操作：{error}。</translation>
    </message>
    <message>
        <source>Nothing was sent.</source>
        <translation>未发送任何内容。</translation>
    </message>
    <message>
        <source>Nothing was written, since it could not be undone. {error}</source>
        <translation>由于无法撤销，未写入任何内容。{error}</translation>
    </message>
    <message>
        <source>Old tool output was cleared from the model&apos;s context to make room.</source>
        <translation>为腾出空间，已从模型的上下文中清除较早的工具输出。</translation>
    </message>
    <message>
        <source>On Windows, Ctrl+C cannot reach a job. Stop the job instead.</source>
        <translation>在 Windows 上无法向任务发送 Ctrl+C。请改为停止该任务。</translation>
    </message>
    <message>
        <source>On the desktop, it {what}.</source>
        <translation>在本机上，它{what}。</translation>
    </message>
    <message>
        <source>Only a failed or interrupted turn, or one stopped before its answer, can be resumed.</source>
        <translation>只有失败、中断或在回答前被停止的回合才能继续。</translation>
    </message>
    <message>
        <source>Only the first {max_file_bytes} bytes of {path} were sent.</source>
        <translation>只发送了 {path} 的前 {max_file_bytes} 字节。</translation>
    </message>
    <message>
        <source>Only the first {most_skills} skills are used.</source>
        <translation>只使用前 {most_skills} 个技能。</translation>
    </message>
    <message>
        <source>Only the first {most} of {app}&apos;s entries are shown.</source>
        <translation>只显示 {app} 的前 {most} 项。</translation>
    </message>
    <message>
        <source>OpenRouter answered without a key. Try again.</source>
        <translation>OpenRouter 的响应中没有密钥。请重试。</translation>
    </message>
    <message>
        <source>OpenRouter offers no sign-in by code. Use the browser, or a key.</source>
        <translation>OpenRouter 不支持用代码登录。请使用浏览器或密钥。</translation>
    </message>
    <message>
        <source>Pick one of the choices.</source>
        <translation>请从选项中选择一项。</translation>
    </message>
    <message>
        <source>Please report this, with the end of the log.</source>
        <translation>请报告此问题，并附上日志的末尾部分。</translation>
    </message>
    <message>
        <source>Port {port} is in use. Is another sign-in waiting?</source>
        <translation>端口 {port} 已被占用。是否有另一个登录正在等待？</translation>
    </message>
    <message>
        <source>Put the key in the environment variable {name}, and start Holdfast again.</source>
        <translation>请把密钥放进环境变量 {name}，然后重新启动 Holdfast。</translation>
    </message>
    <message>
        <source>Python&apos;s keyring is set to {name}, which is no system keyring.</source>
        <translation>Python 的 keyring 被设为 {name}，它不是系统密钥环。</translation>
    </message>
    <message>
        <source>Raise the context length in Ollama&apos;s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000.</source>
        <translation>请在 Ollama 的设置中调大上下文长度，或以 OLLAMA_CONTEXT_LENGTH=64000 启动它。</translation>
    </message>
    <message>
        <source>Reading {size} MB of files once, so that commands can be undone.</source>
        <translation>正在一次性读取 {size} MB 的文件，以便能撤销命令。</translation>
    </message>
    <message>
        <source>Register an app with the service, and give its client_id under oauth in the server&apos;s settings.</source>
        <translation>请在该服务上注册一个应用，并把其 client_id 填在服务器设置的 oauth 下。</translation>
    </message>
    <message>
        <source>Reword the request, or choose another model.</source>
        <translation>请换一种说法，或换一个模型。</translation>
    </message>
    <message>
        <source>Run exactly this command line</source>
        <translation>运行与此完全相同的命令行</translation>
    </message>
    <message>
        <source>Run exactly this command line in the sandbox</source>
        <translation>在沙箱中运行与此完全相同的命令行</translation>
    </message>
    <message>
        <source>Run this command without it?</source>
        <translation>不使用沙箱运行此命令？</translation>
    </message>
    <message>
        <source>Run this command?</source>
        <translation>运行此命令？</translation>
    </message>
    <message>
        <source>Run {named} in this workspace</source>
        <translation>在此工作区中运行 {named}</translation>
    </message>
    <message>
        <source>Run {named}, with any arguments, in the sandbox</source>
        <translation>在沙箱中以任意参数运行 {named}</translation>
    </message>
    <message>
        <source>Send the message again, or choose another model.</source>
        <translation>请重新发送消息，或换一个模型。</translation>
    </message>
    <message>
        <source>Set a lower max_output_tokens under {table}.</source>
        <translation>请在 {table} 下调低 max_output_tokens。</translation>
    </message>
    <message>
        <source>Set api = &quot;openai-responses&quot; under {table}, or choose the effort none.</source>
        <translation>请在 {table} 下设置 api = &quot;openai-responses&quot;，或把思考强度选为 none。</translation>
    </message>
    <message>
        <source>Set ca_file under [network] to a PEM or DER file.</source>
        <translation>请在 [network] 下把 ca_file 设为 PEM 或 DER 文件。</translation>
    </message>
    <message>
        <source>Set proxy under [network].</source>
        <translation>请在 [network] 下设置 proxy。</translation>
    </message>
    <message>
        <source>Sign in again, in the window or with: holdfast login {account}</source>
        <translation>请在窗口中重新登录，或运行：holdfast login {account}</translation>
    </message>
    <message>
        <source>Sign in again, or save the key again.</source>
        <translation>请重新登录，或重新保存密钥。</translation>
    </message>
    <message>
        <source>Sign in, and then go on: the prompt is kept.</source>
        <translation>请登录后继续：消息已保留。</translation>
    </message>
    <message>
        <source>Signing in needs an https address, and {url} is not one.</source>
        <translation>登录需要 https 地址，而 {url} 不是。</translation>
    </message>
    <message>
        <source>Start a new conversation, or choose a model with a larger window.</source>
        <translation>请开始新对话，或换一个上下文窗口更大的模型。</translation>
    </message>
    <message>
        <source>Start it with --ctx-size 64000.</source>
        <translation>请以 --ctx-size 64000 启动它。</translation>
    </message>
    <message>
        <source>Start it with --max-model-len 64000.</source>
        <translation>请以 --max-model-len 64000 启动它。</translation>
    </message>
    <message>
        <source>Still running: {names}.</source>
        <translation>仍在运行：{names}。</translation>
    </message>
    <message>
        <source>Stop hooks have asked for more work {most_stop_blocks} times, so the turn ends here.</source>
        <translation>Stop 钩子已 {most_stop_blocks} 次要求继续工作，因此本回合到此结束。</translation>
    </message>
    <message>
        <source>Stopped at the step limit.</source>
        <translation>已达到步数上限，因此停止。</translation>
    </message>
    <message>
        <source>Stopped by the user.</source>
        <translation>已由用户停止。</translation>
    </message>
    <message>
        <source>Subagent “{title}”: {reason}</source>
        <translation>子智能体“{title}”：{reason}</translation>
    </message>
    <message>
        <source>Switch off some MCP servers, or choose another model.</source>
        <translation>请关闭一些 MCP 服务器，或换一个模型。</translation>
    </message>
    <message>
        <source>Text goes in straight quotes, a Windows path in &apos;single&apos; ones, and each key appears once.</source>
        <translation>文本要用英文直引号括起，Windows 路径用单引号（&apos;…&apos;），每个键只能出现一次。</translation>
    </message>
    <message>
        <source>That conversation works in {cwd}, not in {folder}.</source>
        <translation>该对话的工作文件夹是 {cwd}，而不是 {folder}。</translation>
    </message>
    <message>
        <source>That is not a key: a key is one word of ASCII, of at most 16,000 characters. Copy it again.</source>
        <translation>这不是密钥：密钥是不含空格的 ASCII 字符串，最多 16,000 个字符。请重新复制。</translation>
    </message>
    <message>
        <source>That message is no longer waiting: it was sent or removed.</source>
        <translation>该消息已不在队列中：它已被发送或移除。</translation>
    </message>
    <message>
        <source>That row has no more output.</source>
        <translation>该行没有更多输出。</translation>
    </message>
    <message>
        <source>That row has no such image.</source>
        <translation>该行没有这张图片。</translation>
    </message>
    <message>
        <source>That row is not a prompt of this conversation.</source>
        <translation>该行不是此对话中你发送的消息。</translation>
    </message>
    <message>
        <source>The .deb and packaging/bootstrap.py install the profile that it needs.</source>
        <translation>.deb 安装包和 packaging/bootstrap.py 会安装它所需的配置文件。</translation>
    </message>
    <message>
        <source>The MCP server {name} is still starting. This turn goes on without it.</source>
        <translation>MCP 服务器 {name} 仍在启动。本回合将不使用它。</translation>
    </message>
    <message>
        <source>The MCP server {name} starts outside the workspace, so {path} does not lead there. Give the full path, or add cwd = &quot;.&quot; to its settings.</source>
        <translation>MCP 服务器 {name} 在工作区之外启动，因此 {path} 并不指向工作区。请给出完整路径，或在其设置中添加 cwd = &quot;.&quot;。</translation>
    </message>
    <message>
        <source>The MCP server {name} {error}</source>
        <translation>MCP 服务器 {name} {error}</translation>
    </message>
    <message>
        <source>The MCP server {server} asks</source>
        <translation>MCP 服务器 {server} 询问</translation>
    </message>
    <message>
        <source>The address {error}.</source>
        <translation>地址{error}。</translation>
    </message>
    <message>
        <source>The answer came from another sign-in service, and was not used.</source>
        <translation>该响应来自另一个登录服务，未被采用。</translation>
    </message>
    <message>
        <source>The answer does not match the output schema at {json_path}: {reason}</source>
        <translation>回答在 {json_path} 处不符合输出 schema：{reason}</translation>
    </message>
    <message>
        <source>The answer does not match the output schema: it is not JSON ({not_json}).</source>
        <translation>回答不符合输出 schema：它不是 JSON（{not_json}）。</translation>
    </message>
    <message>
        <source>The answer is no longer there.</source>
        <translation>该回答已不存在。</translation>
    </message>
    <message>
        <source>The answer was cut at the model&apos;s output limit ({output_limit} tokens) {max_continuations} times in a row. All of its text is kept. Go on for more, or raise max_output_tokens for this model.</source>
        <translation>回答连续 {max_continuations} 次在模型的输出上限（{output_limit} 个 token）处被截断。全部文本均已保留。可以继续以获取更多内容，或调高此模型的 max_output_tokens。</translation>
    </message>
    <message>
        <source>The branches could not be merged, which needs git 2.38 or later.
{words}</source>
        <translation>无法合并分支；合并需要 git 2.38 或更高版本。
{words}</translation>
    </message>
    <message>
        <source>The catalog was not refreshed: {why}. The earlier one is still in use.</source>
        <translation>模型目录未能更新：{why}。仍在使用之前的目录。</translation>
    </message>
    <message>
        <source>The certificate of {site} is not trusted. If your organisation has its own certificate authority, set its file as ca_file under [network].</source>
        <translation>{site} 的证书不受信任。如果你的组织有自己的证书颁发机构，请在 [network] 下把其文件设为 ca_file。</translation>
    </message>
    <message>
        <source>The code has expired. Start again.</source>
        <translation>代码已过期。请重新开始。</translation>
    </message>
    <message>
        <source>The command is empty, or holds a NUL character.</source>
        <translation>命令为空，或含有 NUL 字符。</translation>
    </message>
    <message>
        <source>The connection to the agent server was lost.</source>
        <translation>与智能体服务器的连接已断开。</translation>
    </message>
    <message>
        <source>The connection was closed.</source>
        <translation>连接已关闭。</translation>
    </message>
    <message>
        <source>The conversation could not be compacted. {message}</source>
        <translation>无法压缩对话。{message}</translation>
    </message>
    <message>
        <source>The copies of this workspace&apos;s files ({path}) cannot be used: {error}.</source>
        <translation>此工作区文件的副本（{path}）无法使用：{error}。</translation>
    </message>
    <message>
        <source>The credential was saved for {names}, so it is not sent to {origin}. If that address is right, run: {command}</source>
        <translation>该凭据是为 {names} 保存的，因此不会发送给 {origin}。如果该地址无误，请运行：{command}</translation>
    </message>
    <message>
        <source>The desktop has not used a model of that provider on {remote}.</source>
        <translation>本机尚未在 {remote} 上使用过该提供商的模型。</translation>
    </message>
    <message>
        <source>The disk is full. Free some space, then go on.</source>
        <translation>磁盘已满。请释放一些空间后继续。</translation>
    </message>
    <message>
        <source>The environment variable {variable} {problem}</source>
        <translation>环境变量 {variable} {problem}</translation>
    </message>
    <message>
        <source>The fallback {name} cannot be used. {error}</source>
        <translation>备用模型 {name} 无法使用。{error}</translation>
    </message>
    <message>
        <source>The file</source>
        <translation>该文件</translation>
    </message>
    <message>
        <source>The folder of these files is no longer at {folder}. The copies are in {file}.</source>
        <translation>这些文件所在的文件夹已不在 {folder}。副本在 {file} 中。</translation>
    </message>
    <message>
        <source>The folder {folder} is no longer there.</source>
        <translation>文件夹 {folder} 已不存在。</translation>
    </message>
    <message>
        <source>The frozen server does not run there: {why}</source>
        <translation>独立服务器无法在那里运行：{why}</translation>
    </message>
    <message>
        <source>The hooks in {path} wait for your trust, and do not run. Look at them in Settings, or with: holdfast trust</source>
        <translation>{path} 中的钩子正在等待你的信任，目前不会运行。请在设置中查看，或运行：holdfast trust</translation>
    </message>
    <message>
        <source>The instructions in {path} were not sent: {why}</source>
        <translation>{path} 中的指令未发送：{why}</translation>
    </message>
    <message>
        <source>The key is deleted here. It stays valid until you revoke it on the service&apos;s site.</source>
        <translation>密钥已从本机删除。在你到服务的网站上吊销它之前，它仍然有效。</translation>
    </message>
    <message>
        <source>The key is empty.</source>
        <translation>密钥为空。</translation>
    </message>
    <message>
        <source>The key was refused.</source>
        <translation>密钥被拒绝。</translation>
    </message>
    <message>
        <source>The limit resets by {when}. Go on then, or choose another model.</source>
        <translation>限额将在 {when} 前重置。请届时继续，或换一个模型。</translation>
    </message>
    <message>
        <source>The model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>The model asks to run this outside the sandbox, with all your rights.</source>
        <translation>模型请求在沙箱之外、以你的全部权限运行此命令。</translation>
    </message>
    <message>
        <source>The model in {path} did not start: {said}. The file may be damaged, too new for this version of Holdfast, or too large for this computer&apos;s memory.</source>
        <translation>{path} 中的模型未能启动：{said}。该文件可能已损坏、对此版本的 Holdfast 来说太新，或超出了这台电脑的内存。</translation>
    </message>
    <message>
        <source>The model needs {needed}, and {parent} has {free} free.</source>
        <translation>模型需要 {needed}，而 {parent} 只有 {free} 可用。</translation>
    </message>
    <message>
        <source>The model wrote a tool call as text, so it was not run.</source>
        <translation>模型把工具调用写成了文本，因此没有运行。</translation>
    </message>
    <message>
        <source>The model wrote no summary.</source>
        <translation>模型没有写出摘要。</translation>
    </message>
    <message>
        <source>The model&apos;s stream ended without a finish.</source>
        <translation>模型的输出流没有结束标记就中止了。</translation>
    </message>
    <message>
        <source>The models of &quot;{id}&quot; could not be saved: {cause}.</source>
        <translation>无法保存“{id}”的模型：{cause}。</translation>
    </message>
    <message>
        <source>The output schema is not valid at {json_path}: {message}</source>
        <translation>输出 schema 在 {json_path} 处无效：{message}</translation>
    </message>
    <message>
        <source>The output schema refers to {reference}, which is not part of it.</source>
        <translation>输出 schema 引用了不属于它的 {reference}。</translation>
    </message>
    <message>
        <source>The pasted text</source>
        <translation>粘贴的文本</translation>
    </message>
    <message>
        <source>The port is closed: {why}</source>
        <translation>端口已关闭：{why}</translation>
    </message>
    <message>
        <source>The program {name} was not found. Install it, or give its full path.</source>
        <translation>找不到程序 {name}。请安装它，或给出其完整路径。</translation>
    </message>
    <message>
        <source>The prompt is empty.</source>
        <translation>消息为空。</translation>
    </message>
    <message>
        <source>The provider &quot;{id}&quot; {what}.</source>
        <translation>服务商“{id}”{what}。</translation>
    </message>
    <message>
        <source>The same {count} calls were made {times} times in a row.</source>
        <translation>相同的 {count} 个调用连续进行了 {times} 次。</translation>
    </message>
    <message>
        <source>The same {name} call has failed {repeats_to_warn} times in the same way.</source>
        <translation>相同的 {name} 调用已以同样的方式失败 {repeats_to_warn} 次。</translation>
    </message>
    <message>
        <source>The same {tool} call was made {times} times in a row.</source>
        <translation>相同的 {tool} 调用连续进行了 {times} 次。</translation>
    </message>
    <message>
        <source>The sandbox could not start ({cause}).</source>
        <translation>沙箱无法启动（{cause}）。</translation>
    </message>
    <message>
        <source>The saved copies in {file} cannot be read: {error}.</source>
        <translation>无法读取 {file} 中保存的副本：{error}。</translation>
    </message>
    <message>
        <source>The server at {address} asks for a token for {resource}, which it is not.</source>
        <translation>{address} 处的服务器索要 {resource} 的令牌，但它并不是该资源。</translation>
    </message>
    <message>
        <source>The server could not be installed.</source>
        <translation>无法安装服务器。</translation>
    </message>
    <message>
        <source>The server on {name} keeps stopping.</source>
        <translation>{name} 上的服务器反复停止。</translation>
    </message>
    <message>
        <source>The server {name}</source>
        <translation>服务器 {name}</translation>
    </message>
    <message>
        <source>The service at {issuer} does not offer PKCE, which a safe sign-in needs.</source>
        <translation>{issuer} 处的服务不支持安全登录所需的 PKCE。</translation>
    </message>
    <message>
        <source>The service at {issuer} names its issuer {named}. The two must be the same.</source>
        <translation>{issuer} 处的服务声明其 issuer 为 {named}。两者必须一致。</translation>
    </message>
    <message>
        <source>The service is given the output schema but will not enforce it: for that, every object must require all its properties and set additionalProperties to false. The answer is still checked.</source>
        <translation>服务会收到输出 schema，但不会强制遵守：要强制遵守，每个对象都必须把全部属性列为必填，并把 additionalProperties 设为 false。回答仍会经过检查。</translation>
    </message>
    <message>
        <source>The service offers no way to do that.</source>
        <translation>该服务不支持此操作。</translation>
    </message>
    <message>
        <source>The service rejected an attachment, so the model no longer sees the earlier ones.</source>
        <translation>服务拒绝了一个附件，因此模型不再能看到之前的附件。</translation>
    </message>
    <message>
        <source>The service&apos;s content filter ended the answer. Its text so far is kept. Try other words.</source>
        <translation>服务的内容过滤器终止了回答。已有的文本均已保留。请换一种说法。</translation>
    </message>
    <message>
        <source>The service&apos;s proof of who you are is not valid: {error}. If that persists, check this computer&apos;s clock.</source>
        <translation>服务提供的身份凭证无效：{error}。如果问题持续，请检查这台电脑的时钟。</translation>
    </message>
    <message>
        <source>The settings have changed since they were shown. Look again.</source>
        <translation>设置在显示之后已改变。请重新查看。</translation>
    </message>
    <message>
        <source>The sign-in did not go through: {said}.</source>
        <translation>登录未成功：{said}。</translation>
    </message>
    <message>
        <source>The sign-in has ended.</source>
        <translation>登录已失效。</translation>
    </message>
    <message>
        <source>The sign-in has ended. {message}</source>
        <translation>登录已失效。{message}</translation>
    </message>
    <message>
        <source>The sign-in has expired.</source>
        <translation>登录已过期。</translation>
    </message>
    <message>
        <source>The sign-in is deleted here, but was not revoked. {why}</source>
        <translation>登录信息已从本机删除，但未被吊销。{why}</translation>
    </message>
    <message>
        <source>The sign-in service answered without a code.</source>
        <translation>登录服务的响应中没有代码。</translation>
    </message>
    <message>
        <source>The sign-in service answered without a token.</source>
        <translation>登录服务的响应中没有令牌。</translation>
    </message>
    <message>
        <source>The sign-in service did not register Holdfast. Try again.</source>
        <translation>登录服务没有注册 Holdfast。请重试。</translation>
    </message>
    <message>
        <source>The skill {path} was skipped: {why}</source>
        <translation>已跳过技能 {path}：{why}</translation>
    </message>
    <message>
        <source>The subagents&apos; model cannot be used. {error}</source>
        <translation>子智能体的模型无法使用。{error}</translation>
    </message>
    <message>
        <source>The summary was cut short by the output limit. Tell the model what it has missed.</source>
        <translation>摘要因输出上限被截断。请把遗漏的内容告诉模型。</translation>
    </message>
    <message>
        <source>The system keyring cannot be used: {error}.</source>
        <translation>无法使用系统密钥环：{error}。</translation>
    </message>
    <message>
        <source>The title is empty.</source>
        <translation>标题为空。</translation>
    </message>
    <message>
        <source>The whole output is no longer kept: old ones are removed.</source>
        <translation>完整输出已不再保留：较早的输出会被清除。</translation>
    </message>
    <message>
        <source>The workspace {path} is not a folder.</source>
        <translation>工作区 {path} 不是文件夹。</translation>
    </message>
    <message>
        <source>The worktree has uncommitted changes. Commit or revert them, then bring it in.</source>
        <translation>工作树中有未提交的更改。请先提交或还原，再合入。</translation>
    </message>
    <message>
        <source>The worktree&apos;s files could not be copied: {error}.</source>
        <translation>无法复制工作树的文件：{error}。</translation>
    </message>
    <message>
        <source>The {hook} asks first.</source>
        <translation>{hook} 要求先询问。</translation>
    </message>
    <message>
        <source>The {hook} was started in the background.</source>
        <translation>{hook} 已在后台启动。</translation>
    </message>
    <message>
        <source>The {hook} {outcome}.</source>
        <translation>{hook} {outcome}。</translation>
    </message>
    <message>
        <source>The {hook} {outcome}: {detail}</source>
        <translation>{hook} {outcome}：{detail}</translation>
    </message>
    <message>
        <source>There is an invisible character there, U+{found}. Type that line afresh.</source>
        <translation>那里有一个不可见字符 U+{found}。请重新输入该行。</translation>
    </message>
    <message>
        <source>There is no commit to merge.</source>
        <translation>没有可合并的提交。</translation>
    </message>
    <message>
        <source>There is no conversation {id}.</source>
        <translation>没有对话 {id}。</translation>
    </message>
    <message>
        <source>There is no frozen server for it: put {file} in {folder}.</source>
        <translation>没有适用的独立服务器：请将 {file} 放入 {folder}。</translation>
    </message>
    <message>
        <source>There is no job {job_id}</source>
        <translation>没有任务 {job_id}</translation>
    </message>
    <message>
        <source>There is no model file at {path}.</source>
        <translation>{path} 处没有模型文件。</translation>
    </message>
    <message>
        <source>There is no provider &quot;{provider_id}&quot; in {path}.</source>
        <translation>{path} 中没有服务商“{provider_id}”。</translation>
    </message>
    <message>
        <source>There is no remote to push to. Add one with: git remote add origin ADDRESS</source>
        <translation>没有可推送的远程仓库。添加方法：git remote add origin ADDRESS</translation>
    </message>
    <message>
        <source>There is no sandbox for {root}, because it holds far more than a project.</source>
        <translation>{root} 的内容远不止一个项目，因此没有为它提供沙箱。</translation>
    </message>
    <message>
        <source>There is no such revert to take back.</source>
        <translation>找不到要取消的那次还原。</translation>
    </message>
    <message>
        <source>There is no system keyring here.</source>
        <translation>这里没有系统密钥环。</translation>
    </message>
    <message>
        <source>There is no trusted MCP server named {name}.</source>
        <translation>没有名为 {name} 的受信任 MCP 服务器。</translation>
    </message>
    <message>
        <source>There is no undo to take back.</source>
        <translation>没有可取消的撤销。</translation>
    </message>
    <message>
        <source>There is no worktree {name}.</source>
        <translation>没有工作树 {name}。</translation>
    </message>
    <message>
        <source>There is nothing to compact yet.</source>
        <translation>还没有可压缩的内容。</translation>
    </message>
    <message>
        <source>These files could not be put back:</source>
        <translation>以下文件未能恢复：</translation>
    </message>
    <message>
        <source>These headers are not copied, as they hold a key or a variable: {names}.</source>
        <translation>以下请求头含有密钥或变量，不会被复制：{names}。</translation>
    </message>
    <message>
        <source>These values are copied into config.toml: {names}</source>
        <translation>以下取值会被复制到 config.toml：{names}</translation>
    </message>
    <message>
        <source>This branch has no base: it shares no commit with origin&apos;s default branch, main or master.</source>
        <translation>此分支没有基准：它与 origin 的默认分支、main 和 master 都没有共同的提交。</translation>
    </message>
    <message>
        <source>This conversation does not work in a worktree of its own.</source>
        <translation>此对话没有使用单独的工作树。</translation>
    </message>
    <message>
        <source>This conversation has had no turn.</source>
        <translation>此对话还没有任何回合。</translation>
    </message>
    <message>
        <source>This conversation has no turn to go on with.</source>
        <translation>此对话没有可继续的回合。</translation>
    </message>
    <message>
        <source>This conversation is running in another Holdfast window or terminal.</source>
        <translation>此对话正在另一个 Holdfast 窗口或终端中运行。</translation>
    </message>
    <message>
        <source>This conversation uses {model}, whose provider you have not used on {remote}. Choose a model for it; that gives {remote} the provider&apos;s key.</source>
        <translation>此对话使用 {model}，但你尚未在 {remote} 上用过它的提供商。请为此对话选择模型；选择后 {remote} 将获得该提供商的密钥。</translation>
    </message>
    <message>
        <source>This conversation&apos;s folder, {root}, is no longer there.</source>
        <translation>此对话的文件夹 {root} 已不存在。</translation>
    </message>
    <message>
        <source>This folder is not in a git repository.</source>
        <translation>此文件夹不在 git 仓库中。</translation>
    </message>
    <message>
        <source>This is not a text file.</source>
        <translation>这不是文本文件。</translation>
    </message>
    <message>
        <source>This one needs an answer.</source>
        <translation>此项必须回答。</translation>
    </message>
    <message>
        <source>This remote was not given these MCP servers, as they may hold a secret or listen only on your computer: {names}. To send one, name it in share_mcp under {table} in your config.toml.</source>
        <translation>以下 MCP 服务器可能含有机密，或只在你的电脑上监听，因此没有发送给此远程机器：{names}。如需发送，请在你的 config.toml 中把它的名称加入 {table} 下的 share_mcp。</translation>
    </message>
    <message>
        <source>This remote was not given these hooks of your config.toml, as they may hold a secret: {hooks}. They fail here. To send them, set share_hooks = true under {table} in that file.</source>
        <translation>你的 config.toml 中的以下钩子可能含有机密，因此没有发送给此远程机器：{hooks}。它们在这里会失败。如需发送，请在该文件的 {table} 下设置 share_hooks = true。</translation>
    </message>
    <message>
        <source>This repository has a filter with “=” in its name, so it is not looked at.</source>
        <translation>此仓库有一个名称含“=”的过滤器，因此不会查看它。</translation>
    </message>
    <message>
        <source>This server speaks protocol version {protocol_version}, not {wanted}.</source>
        <translation>此服务器使用协议版本 {protocol_version}，而不是 {wanted}。</translation>
    </message>
    <message>
        <source>This system forbids user namespaces, which the sandbox needs ({cause}).</source>
        <translation>此系统禁止沙箱所需的用户命名空间（{cause}）。</translation>
    </message>
    <message>
        <source>This turn has passed its budget of {budget} tool calls.</source>
        <translation>本回合已超出 {budget} 次工具调用的预算。</translation>
    </message>
    <message>
        <source>This turn was interrupted: Holdfast closed or crashed while it ran.</source>
        <translation>本回合已中断：运行期间 Holdfast 被关闭或崩溃。</translation>
    </message>
    <message>
        <source>This turn&apos;s changes cannot be listed. {error}</source>
        <translation>无法列出本回合的更改。{error}</translation>
    </message>
    <message>
        <source>This turn&apos;s changes to files stay undone.</source>
        <translation>本回合对文件的更改仍保持撤销状态。</translation>
    </message>
    <message>
        <source>This turn&apos;s files can no longer be put back. Copies are kept for {kept_days} days, or for {recent_days} once a workspace has {size} GB of them.</source>
        <translation>本回合的文件已无法恢复。副本保留 {kept_days} 天；工作区的副本达到 {size} GB 后，只保留 {recent_days} 天。</translation>
    </message>
    <message>
        <source>Those copies are no longer kept.</source>
        <translation>这些副本已不再保留。</translation>
    </message>
    <message>
        <source>Try again later, or choose another model.</source>
        <translation>请稍后重试，或换一个模型。</translation>
    </message>
    <message>
        <source>Type a number.</source>
        <translation>请输入数字。</translation>
    </message>
    <message>
        <source>Type a whole number.</source>
        <translation>请输入整数。</translation>
    </message>
    <message>
        <source>{event} hook “{line}”</source>
        <translation>{event} 钩子“{line}”</translation>
    </message>
    <message>
        <source>Undo covers edits here, but not what commands change: this workspace has {limits}.</source>
        <translation>在这里，撤销涵盖编辑，但不涵盖命令所做的更改：此工作区有{limits}。</translation>
    </message>
    <message>
        <source>Undo does not cover what this turn&apos;s commands change. {error}</source>
        <translation>撤销不涵盖本回合的命令所做的更改。{error}</translation>
    </message>
    <message>
        <source>Undo has no copy of these, which commands changed: {unrestorable}.</source>
        <translation>这些文件被命令更改过，但撤销没有它们的副本：{unrestorable}。</translation>
    </message>
    <message>
        <source>Undo will not remove the new files of this turn: there are {limits}.</source>
        <translation>撤销不会删除本回合新建的文件：共有{limits}。</translation>
    </message>
    <message>
        <source>Use {tool} in this workspace</source>
        <translation>在此工作区中使用 {tool}</translation>
    </message>
    <message>
        <source>Use {tool}?</source>
        <translation>使用 {tool}？</translation>
    </message>
    <message>
        <source>Wait a little and try again, or choose another model.</source>
        <translation>请稍等片刻再试，或换一个模型。</translation>
    </message>
    <message>
        <source>Waiting for the {hook}…</source>
        <translation>正在等待 {hook}…</translation>
    </message>
    <message>
        <source>Windows cannot have a file at {named}: {problem}.</source>
        <translation>Windows 无法在 {named} 创建文件：{problem}。</translation>
    </message>
    <message>
        <source>Yes</source>
        <translation>是</translation>
    </message>
    <message>
        <source>You are not signed in.</source>
        <translation>你尚未登录。</translation>
    </message>
    <message>
        <source>You signed in, but did not let Holdfast use your plan. Sign in again.</source>
        <translation>你已登录，但没有允许 Holdfast 使用你的套餐。请重新登录。</translation>
    </message>
    <message>
        <source>[branch, commit or files]</source>
        <translation>[分支、提交或文件]</translation>
    </message>
    <message>
        <source>a folder above it has become a link</source>
        <translation>它的某个上级文件夹已变成链接</translation>
    </message>
    <message>
        <source>a name cannot contain {found}</source>
        <translation>名称不能含有 {found}</translation>
    </message>
    <message>
        <source>a name cannot end with a dot or a space</source>
        <translation>名称不能以点或空格结尾</translation>
    </message>
    <message>
        <source>a redacted value would replace the real one</source>
        <translation>隐去后的值会替换真实的值</translation>
    </message>
    <message>
        <source>a sign-in</source>
        <translation>登录</translation>
    </message>
    <message>
        <source>a skill is a file named SKILL.md, in a folder of its own.</source>
        <translation>技能必须是名为 SKILL.md 的文件，并放在单独的文件夹中。</translation>
    </message>
    <message>
        <source>allowed the call</source>
        <translation>允许了该调用</translation>
    </message>
    <message>
        <source>announced a tool call, and sent none</source>
        <translation>声明了工具调用，却没有发送</translation>
    </message>
    <message>
        <source>another file has taken its place</source>
        <translation>另一个文件已取代了它</translation>
    </message>
    <message>
        <source>another process is changing it</source>
        <translation>另一个进程正在修改它</translation>
    </message>
    <message>
        <source>answer too long</source>
        <translation>回答过长</translation>
    </message>
    <message>
        <source>answered HTTP {status}</source>
        <translation>返回了 HTTP {status}</translation>
    </message>
    <message>
        <source>answered HTTP {status}, and no more</source>
        <translation>只返回了 HTTP {status}，没有其他内容</translation>
    </message>
    <message>
        <source>answered in another protocol</source>
        <translation>使用了另一种协议作答</translation>
    </message>
    <message>
        <source>answered with HTTP {status}</source>
        <translation>返回了 HTTP {status}</translation>
    </message>
    <message>
        <source>answered with an error: {message}{data}</source>
        <translation>返回了错误：{message}{data}</translation>
    </message>
    <message>
        <source>asked for more work</source>
        <translation>要求继续工作</translation>
    </message>
    <message>
        <source>asks for your approval</source>
        <translation>请求你的批准</translation>
    </message>
    <message>
        <source>at the top of the file, before any [table]</source>
        <translation>写在文件开头、所有 [table] 之前</translation>
    </message>
    <message>
        <source>blocked by the service</source>
        <translation>被服务拦截</translation>
    </message>
    <message>
        <source>blocked the call</source>
        <translation>阻止了该调用</translation>
    </message>
    <message>
        <source>blocked the prompt</source>
        <translation>阻止了该消息</translation>
    </message>
    <message>
        <source>cannot be checked against {ca_file}: {why}</source>
        <translation>无法用 {ca_file} 验证：{why}</translation>
    </message>
    <message>
        <source>cannot be reached through the proxy</source>
        <translation>无法通过代理访问</translation>
    </message>
    <message>
        <source>cannot be reached through the system&apos;s proxy</source>
        <translation>无法通过系统代理访问</translation>
    </message>
    <message>
        <source>cannot be reached. {error}</source>
        <translation>无法访问。{error}</translation>
    </message>
    <message>
        <source>cannot be read: {cause}.</source>
        <translation>无法读取：{cause}。</translation>
    </message>
    <message>
        <source>cannot be started. {cause}: {missing}</source>
        <translation>无法启动。{cause}：{missing}</translation>
    </message>
    <message>
        <source>cannot be started. {error}</source>
        <translation>无法启动。{error}</translation>
    </message>
    <message>
        <source>cannot be started: {error}.</source>
        <translation>无法启动：{error}。</translation>
    </message>
    <message>
        <source>cannot be used, because this installation is damaged: {error}</source>
        <translation>无法使用，因为当前安装已损坏：{error}</translation>
    </message>
    <message>
        <source>cannot read its env_file. {error}</source>
        <translation>无法读取其 env_file。{error}</translation>
    </message>
    <message>
        <source>cannot run: {problem}</source>
        <translation>无法运行：{problem}</translation>
    </message>
    <message>
        <source>cannot save</source>
        <translation>无法保存</translation>
    </message>
    <message>
        <source>cannot use its sign-in. {message}</source>
        <translation>无法使用其登录信息。{message}</translation>
    </message>
    <message>
        <source>certificate problem</source>
        <translation>证书问题</translation>
    </message>
    <message>
        <source>change {path}</source>
        <translation>修改 {path}</translation>
    </message>
    <message>
        <source>changed the call&apos;s input to</source>
        <translation>把该调用的输入改为</translation>
    </message>
    <message>
        <source>closed its output.</source>
        <translation>关闭了其输出。</translation>
    </message>
    <message>
        <source>closed the connection before its answer was finished</source>
        <translation>在回答结束前关闭了连接</translation>
    </message>
    <message>
        <source>connection lost</source>
        <translation>连接已断开</translation>
    </message>
    <message>
        <source>conversation too long</source>
        <translation>对话过长</translation>
    </message>
    <message>
        <source>could not agree on TLS, at {place}: {cause}</source>
        <translation>在 {place} 的 TLS 协商失败：{cause}</translation>
    </message>
    <message>
        <source>could not be reached at {place} within {connect_timeout_s} s</source>
        <translation>在 {connect_timeout_s} 秒内无法通过 {place} 访问</translation>
    </message>
    <message>
        <source>could not be reached at {place}: {error}</source>
        <translation>无法通过 {place} 访问：{error}</translation>
    </message>
    <message>
        <source>could not be reached through the desktop: {why}</source>
        <translation>无法经由本机访问：{why}</translation>
    </message>
    <message>
        <source>could not be started: {error}</source>
        <translation>无法启动：{error}</translation>
    </message>
    <message>
        <source>could not run (exit status {status}): {errors}</source>
        <translation>无法运行（退出状态 {status}）：{errors}</translation>
    </message>
    <message>
        <source>create {path}</source>
        <translation>创建 {path}</translation>
    </message>
    <message>
        <source>delete {path}</source>
        <translation>删除 {path}</translation>
    </message>
    <message>
        <source>did not answer within {timeout_s} s.</source>
        <translation>在 {timeout_s} 秒内没有响应。</translation>
    </message>
    <message>
        <source>did not answer within {wait_s} s</source>
        <translation>在 {wait_s} 秒内没有响应</translation>
    </message>
    <message>
        <source>did not finish its answer within {wait_s} s</source>
        <translation>在 {wait_s} 秒内没有完成回答</translation>
    </message>
    <message>
        <source>did not say how large the file is</source>
        <translation>没有说明文件的大小</translation>
    </message>
    <message>
        <source>did not start within {limit_s} s.</source>
        <translation>在 {limit_s} 秒内未能启动。</translation>
    </message>
    <message>
        <source>does not go with gguf, as Holdfast runs such a model itself. Remove one of them.</source>
        <translation>不能与 gguf 同时使用，因为这类模型由 Holdfast 自己运行。请删除其中一项。</translation>
    </message>
    <message>
        <source>empty answer</source>
        <translation>回答为空</translation>
    </message>
    <message>
        <source>ended its answer with {raw}</source>
        <translation>以 {raw} 结束了回答</translation>
    </message>
    <message>
        <source>ended the download early</source>
        <translation>提前结束了下载</translation>
    </message>
    <message>
        <source>ended the session.</source>
        <translation>结束了会话。</translation>
    </message>
    <message>
        <source>ended the turn</source>
        <translation>结束了本回合</translation>
    </message>
    <message>
        <source>ended with exit status {status}</source>
        <translation>已结束，退出状态为 {status}</translation>
    </message>
    <message>
        <source>exited with status {status}.</source>
        <translation>已退出，状态为 {status}。</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>运行失败</translation>
    </message>
    <message>
        <source>failed on the desktop: {why}</source>
        <translation>在本机上失败：{why}</translation>
    </message>
    <message>
        <source>failed with exit status {status}</source>
        <translation>运行失败，退出状态为 {status}</translation>
    </message>
    <message>
        <source>failed with {kind}.</source>
        <translation>出错（{kind}）。</translation>
    </message>
    <message>
        <source>failed: {cause}</source>
        <translation>出错：{cause}</translation>
    </message>
    <message>
        <source>follow an output schema</source>
        <translation>遵循输出 schema</translation>
    </message>
    <message>
        <source>gave an empty prompt.</source>
        <translation>给出了空的提示词。</translation>
    </message>
    <message>
        <source>gave the model more context</source>
        <translation>向模型提供了更多上下文</translation>
    </message>
    <message>
        <source>gives this model only to those who accept its terms. Download the file yourself</source>
        <translation>只向接受其条款的用户提供此模型。请自行下载该文件</translation>
    </message>
    <message>
        <source>got no key from its command within {seconds} s</source>
        <translation>在 {seconds} 秒内未能从其命令获得密钥</translation>
    </message>
    <message>
        <source>got no key from its command: {said}</source>
        <translation>未能从其命令获得密钥：{said}</translation>
    </message>
    <message>
        <source>got too many arguments</source>
        <translation>的参数过多</translation>
    </message>
    <message>
        <source>had no room left in the window for an answer</source>
        <translation>的上下文窗口已没有空间容纳回答</translation>
    </message>
    <message>
        <source>has a certificate that is not trusted, at {place}: {cause}</source>
        <translation>在 {place} 的证书不受信任：{cause}</translation>
    </message>
    <message>
        <source>has a character that HTTP forbids in its header {name}.</source>
        <translation>的请求头 {name} 含有 HTTP 禁止的字符。</translation>
    </message>
    <message>
        <source>has a key with a line break or a character outside ASCII in it</source>
        <translation>的密钥含有换行符或非 ASCII 字符</translation>
    </message>
    <message>
        <source>has a line break or a character outside ASCII in the value of {name}</source>
        <translation>中 {name} 的值含有换行符或非 ASCII 字符</translation>
    </message>
    <message>
        <source>has a merge conflict</source>
        <translation>存在合并冲突</translation>
    </message>
    <message>
        <source>has a mistake: &quot;hooks&quot; must be an object with a list for each event.</source>
        <translation>有误：&quot;hooks&quot; 必须是对象，其中每个事件对应一个列表。</translation>
    </message>
    <message>
        <source>has a mistake: {key} </source>
        <translation>有误：{key} </translation>
    </message>
    <message>
        <source>has a mistake: {key} {problem}</source>
        <translation>有误：{key} {problem}</translation>
    </message>
    <message>
        <source>has a name with a space, a colon or another character that HTTP forbids</source>
        <translation>中有名称含有空格、冒号或 HTTP 禁止的其他字符</translation>
    </message>
    <message>
        <source>has a quote that is not closed</source>
        <translation>中有未闭合的引号</translation>
    </message>
    <message>
        <source>has a quote without its partner in its command.</source>
        <translation>的命令中有不成对的引号。</translation>
    </message>
    <message>
        <source>has a saved credential with characters that HTTP forbids</source>
        <translation>已保存的凭据含有 HTTP 禁止的字符</translation>
    </message>
    <message>
        <source>has a url that is not an http or https address.</source>
        <translation>的 url 不是 http 或 https 地址。</translation>
    </message>
    <message>
        <source>has an address or a header that HTTP forbids</source>
        <translation>的地址或请求头不符合 HTTP 的规定</translation>
    </message>
    <message>
        <source>has ended</source>
        <translation>已结束</translation>
    </message>
    <message>
        <source>over {max_files} files, or more to copy than {size} GB or half the disk&apos;s free space</source>
        <translation>超过 {max_files} 个文件，或需复制的内容超过 {size} GB 或磁盘剩余空间的一半</translation>
    </message>
    <message>
        <source>The MCP servers in {path} wait for your trust, and have not been started. Look at them in Settings, or with: holdfast trust</source>
        <translation>{path} 中的 MCP 服务器正在等待你的信任，尚未启动。请在设置中查看，或运行：holdfast trust</translation>
    </message>
    <message>
        <source>Type this into job {id} (“{name}”)?</source>
        <translation>把这些内容输入到任务 {id}（“{name}”）？</translation>
    </message>
    <message>
        <source>has its address in the variable {name}, which is not set.</source>
        <translation>的地址来自变量 {name}，但该变量未设置。</translation>
    </message>
    <message>
        <source>has more than one of api_key_env, api_key_command, keyring and account. Keep one.</source>
        <translation>设置了 api_key_env、api_key_command、keyring 和 account 中的多项。请只保留一项。</translation>
    </message>
    <message>
        <source>has more than {most_hooks} hooks.</source>
        <translation>中的钩子超过 {most_hooks} 个。</translation>
    </message>
    <message>
        <source>has more than {most_servers} servers.</source>
        <translation>中的服务器超过 {most_servers} 个。</translation>
    </message>
    <message>
        <source>has neither a command nor a url.</source>
        <translation>既没有 command，也没有 url。</translation>
    </message>
    <message>
        <source>has no base_url.</source>
        <translation>没有 base_url。</translation>
    </message>
    <message>
        <source>has no sign-in: it is a program, or has a credential in its settings.</source>
        <translation>无需登录：它是一个程序，或其设置中已有凭据。</translation>
    </message>
    <message>
        <source>has no such file. Check the name and its capitals</source>
        <translation>上没有此文件。请检查名称及其大小写</translation>
    </message>
    <message>
        <source>has no such repository, or shows it only after a sign-in. If so, download the file yourself</source>
        <translation>上没有此仓库，或登录后才可见。如果是后者，请自行下载该文件</translation>
    </message>
    <message>
        <source>has no valid address. Check HF_ENDPOINT</source>
        <translation>的地址无效。请检查 HF_ENDPOINT</translation>
    </message>
    <message>
        <source>has the same key twice, in two spellings; remove one</source>
        <translation>中同一个键以两种写法出现了两次；请删除其中一个</translation>
    </message>
    <message>
        <source>has the secret {name} in its address, which is not copied.</source>
        <translation>的地址中含有机密 {name}，不会被复制。</translation>
    </message>
    <message>
        <source>has {key}, which {why}.</source>
        <translation>设置了 {key}，但 {why}。</translation>
    </message>
    <message>
        <source>holds a date, inf or nan, which JSON lacks; put it in quotes</source>
        <translation>含有 JSON 不支持的日期、inf 或 nan；请加上引号</translation>
    </message>
    <message>
        <source>holds a provider&apos;s key</source>
        <translation>存有服务商的密钥</translation>
    </message>
    <message>
        <source>imports may be {deepest_import} deep, and {most_imports} in all.</source>
        <translation>导入最多嵌套 {deepest_import} 层，总共最多 {most_imports} 个。</translation>
    </message>
    <message>
        <source>internal error</source>
        <translation>内部错误</translation>
    </message>
    <message>
        <source>is a repository of its own</source>
        <translation>是一个独立的仓库</translation>
    </message>
    <message>
        <source>is missing. Add it, or set the variable {variables}.</source>
        <translation>缺失。请添加它，或设置变量 {variables}。</translation>
    </message>
    <message>
        <source>is missing. Add the address of the service&apos;s API.{advice}</source>
        <translation>缺失。请添加该服务的 API 地址。{advice}</translation>
    </message>
    <message>
        <source>is missing. Name its file.</source>
        <translation>缺失。请指明其文件。</translation>
    </message>
    <message>
        <source>is missing; add it</source>
        <translation>缺失；请添加它</translation>
    </message>
    <message>
        <source>is not a preset.{advice}</source>
        <translation>不是预设。{advice}</translation>
    </message>
    <message>
        <source>is not a regular expression ({error})</source>
        <translation>不是正则表达式（{error}）</translation>
    </message>
    <message>
        <source>is not a setting.{advice}</source>
        <translation>不是有效的设置项。{advice}</translation>
    </message>
    <message>
        <source>is not running; the next turn starts it again.</source>
        <translation>未在运行；下一回合会再次启动它。</translation>
    </message>
    <message>
        <source>is not set</source>
        <translation>未设置</translation>
    </message>
    <message>
        <source>is not valid JSON: {error}.</source>
        <translation>不是有效的 JSON：{error}。</translation>
    </message>
    <message>
        <source>is reached through the desktop, which has left</source>
        <translation>需经由本机访问，但本机已断开</translation>
    </message>
    <message>
        <source>is still starting.</source>
        <translation>仍在启动。</translation>
    </message>
    <message>
        <source>is stored through a git filter</source>
        <translation>是通过 git 过滤器存储的</translation>
    </message>
    <message>
        <source>is switched off.</source>
        <translation>已关闭。</translation>
    </message>
    <message>
        <source>is too large to keep a copy of, or cannot be read</source>
        <translation>太大而无法保留副本，或无法读取</translation>
    </message>
    <message>
        <source>it changed in the meantime</source>
        <translation>它在此期间发生了变化</translation>
    </message>
    <message>
        <source>it did not answer</source>
        <translation>它没有响应</translation>
    </message>
    <message>
        <source>it does not have the form of models.dev&apos;s api.json</source>
        <translation>它不符合 models.dev 的 api.json 格式</translation>
    </message>
    <message>
        <source>it ended without a word</source>
        <translation>它没有任何输出就退出了</translation>
    </message>
    <message>
        <source>it has a NUL character</source>
        <translation>它含有 NUL 字符</translation>
    </message>
    <message>
        <source>it has no command</source>
        <translation>它没有命令</translation>
    </message>
    <message>
        <source>it has no description.</source>
        <translation>它没有描述。</translation>
    </message>
    <message>
        <source>it holds no certificate</source>
        <translation>其中没有证书</translation>
    </message>
    <message>
        <source>it is above the project&apos;s folder, {root}.</source>
        <translation>它位于项目文件夹 {root} 的上级。</translation>
    </message>
    <message>
        <source>it is git&apos;s data, or a likely secret.</source>
        <translation>它是 git 的数据，或可能含有机密。</translation>
    </message>
    <message>
        <source>it is imported, but there is no such file.</source>
        <translation>它被导入了，但该文件不存在。</translation>
    </message>
    <message>
        <source>it is more than {deepest_folder} folders deep.</source>
        <translation>它所在的文件夹深度超过 {deepest_folder} 层。</translation>
    </message>
    <message>
        <source>it is not text.</source>
        <translation>它不是文本。</translation>
    </message>
    <message>
        <source>it leads out of the project.</source>
        <translation>它指向项目之外。</translation>
    </message>
    <message>
        <source>it links out of its folder or repository.</source>
        <translation>它链接到了所在文件夹或仓库之外。</translation>
    </message>
    <message>
        <source>it links out of the repository.</source>
        <translation>它链接到了仓库之外。</translation>
    </message>
    <message>
        <source>it links to a file that is not a command.</source>
        <translation>它链接到的文件不是命令。</translation>
    </message>
    <message>
        <source>it links to git&apos;s data, or is a likely secret.</source>
        <translation>它链接到 git 的数据，或可能含有机密。</translation>
    </message>
    <message>
        <source>it lists no models</source>
        <translation>其中没有列出任何模型</translation>
    </message>
    <message>
        <source>it names a device</source>
        <translation>它指向一个设备</translation>
    </message>
    <message>
        <source>its args are not a list</source>
        <translation>其 args 不是列表</translation>
    </message>
    <message>
        <source>its arguments are not valid</source>
        <translation>其参数无效</translation>
    </message>
    <message>
        <source>its folder is ignored by git, or holds a dependency.</source>
        <translation>它所在的文件夹被 git 忽略，或存放的是依赖项。</translation>
    </message>
    <message>
        <source>its matcher must be text</source>
        <translation>其 matcher 必须是文本</translation>
    </message>
    <message>
        <source>its matcher {matcher} is not a regular expression ({error})</source>
        <translation>其 matcher {matcher} 不是正则表达式（{error}）</translation>
    </message>
    <message>
        <source>its site {what}</source>
        <translation>其网站{what}</translation>
    </message>
    <message>
        <source>its timeout is not a number of seconds</source>
        <translation>其 timeout 不是秒数</translation>
    </message>
    <message>
        <source>its type is {kind}, and Holdfast runs only commands</source>
        <translation>其类型是 {kind}，而 Holdfast 只运行命令</translation>
    </message>
    <message>
        <source>key refused</source>
        <translation>密钥被拒绝</translation>
    </message>
    <message>
        <source>links out of the repository, or to a likely secret.</source>
        <translation>链接到了仓库之外，或链接到可能含有机密的文件。</translation>
    </message>
    <message>
        <source>lost the connection in mid-answer: {error}</source>
        <translation>在回答途中断开了连接：{error}</translation>
    </message>
    <message>
        <source>more rights</source>
        <translation>更多权限</translation>
    </message>
    <message>
        <source>must be a full path, or start with &quot;~/&quot;</source>
        <translation>必须是完整路径，或以 &quot;~/&quot; 开头</translation>
    </message>
    <message>
        <source>must be a list, written [...], or for tables [[...]]</source>
        <translation>必须是列表，写作 [...]；表的列表写作 [[...]]</translation>
    </message>
    <message>
        <source>must be a number</source>
        <translation>必须是数字</translation>
    </message>
    <message>
        <source>must be a table</source>
        <translation>必须是表</translation>
    </message>
    <message>
        <source>must be a web address, such as &quot;https://api.example.com/v1&quot;</source>
        <translation>必须是网址，例如 &quot;https://api.example.com/v1&quot;</translation>
    </message>
    <message>
        <source>must be a whole number</source>
        <translation>必须是整数</translation>
    </message>
    <message>
        <source>must be a whole number or &quot;unlimited&quot;</source>
        <translation>必须是整数或 &quot;unlimited&quot;</translation>
    </message>
    <message>
        <source>must be a whole number, in digits only</source>
        <translation>必须是整数，且只含数字</translation>
    </message>
    <message>
        <source>must be an http, https or socks5 address, such as &quot;http://proxy.example.com:3128&quot;</source>
        <translation>必须是 http、https 或 socks5 地址，例如 &quot;http://proxy.example.com:3128&quot;</translation>
    </message>
    <message>
        <source>must be an object with a command or a url.</source>
        <translation>必须是含有 command 或 url 的对象。</translation>
    </message>
    <message>
        <source>must be greater than or equal to {bound}</source>
        <translation>必须大于或等于 {bound}</translation>
    </message>
    <message>
        <source>must be greater than {bound}</source>
        <translation>必须大于 {bound}</translation>
    </message>
    <message>
        <source>must be less than or equal to {bound}</source>
        <translation>必须小于或等于 {bound}</translation>
    </message>
    <message>
        <source>must be one of {names}.{advice}</source>
        <translation>必须是 {names} 之一。{advice}</translation>
    </message>
    <message>
        <source>must be text in quotes</source>
        <translation>必须是带引号的文本</translation>
    </message>
    <message>
        <source>must be the name of an environment variable, such as &quot;WORK_KEY&quot;, not its value</source>
        <translation>必须是环境变量的名称（例如 &quot;WORK_KEY&quot;），而不是它的值</translation>
    </message>
    <message>
        <source>must be the {part}&apos;s name alone, in letters, digits and dashes.</source>
        <translation>只能是 {part} 的名称，由字母、数字和连字符组成。</translation>
    </message>
    <message>
        <source>must be true or false</source>
        <translation>必须是 true 或 false</translation>
    </message>
    <message>
        <source>must hold a JSON object.</source>
        <translation>必须是一个 JSON 对象。</translation>
    </message>
    <message>
        <source>must look like {shape}.</source>
        <translation>的格式必须形如 {shape}。</translation>
    </message>
    <message>
        <source>names no account.{advice}</source>
        <translation>指向的账户不存在。{advice}</translation>
    </message>
    <message>
        <source>needs a command or a url, and not both</source>
        <translation>需要 command 或 url，且只能有其一</translation>
    </message>
    <message>
        <source>needs a key, and {key_variables} is not set</source>
        <translation>需要密钥，但 {key_variables} 未设置</translation>
    </message>
    <message>
        <source>needs a name of its own, with no &quot;/&quot; in it.</source>
        <translation>需要一个独有的名称，且不能含有“/”。</translation>
    </message>
    <message>
        <source>needs a sign-in, and none came within {seconds} s</source>
        <translation>需要登录，但 {seconds} 秒内未完成登录</translation>
    </message>
    <message>
        <source>needs a sign-in: {said}</source>
        <translation>需要登录：{said}</translation>
    </message>
    <message>
        <source>needs its sign-in renewed, which failed: {said}</source>
        <translation>的登录需要续期，但续期失败：{said}</translation>
    </message>
    <message>
        <source>needs the full path of its env_file.</source>
        <translation>的 env_file 需要使用完整路径。</translation>
    </message>
    <message>
        <source>needs the variable {name}{use}, which {why}.</source>
        <translation>需要变量 {name}{use}，但该变量{why}。</translation>
    </message>
    <message>
        <source>needs {names}</source>
        <translation>需要 {names}</translation>
    </message>
    <message>
        <source>no address</source>
        <translation>（无地址）</translation>
    </message>
    <message>
        <source>no key</source>
        <translation>没有密钥</translation>
    </message>
    <message>
        <source>not supported</source>
        <translation>不支持</translation>
    </message>
    <message>
        <source>only the nearest {max_folders} folders with instructions count.</source>
        <translation>只采用最近的 {max_folders} 个含有指令的文件夹。</translation>
    </message>
    <message>
        <source>only {most_folders} folders are searched.</source>
        <translation>最多只搜索 {most_folders} 个文件夹。</translation>
    </message>
    <message>
        <source>printed more than {size} MB</source>
        <translation>输出了超过 {size} MB 的内容</translation>
    </message>
    <message>
        <source>quota used up</source>
        <translation>额度已用完</translation>
    </message>
    <message>
        <source>ran</source>
        <translation>已运行</translation>
    </message>
    <message>
        <source>rate limited</source>
        <translation>请求受限</translation>
    </message>
    <message>
        <source>read {name} ({media_type})</source>
        <translation>读取 {name}（{media_type}）</translation>
    </message>
    <message>
        <source>redirected to another site, {address}, where nothing was sent</source>
        <translation>重定向到了另一个网站 {address}，未向其发送任何内容</translation>
    </message>
    <message>
        <source>redirects in a circle</source>
        <translation>出现了循环重定向</translation>
    </message>
    <message>
        <source>refused to answer: {why}</source>
        <translation>拒绝回答：{why}</translation>
    </message>
    <message>
        <source>reported a problem</source>
        <translation>报告了问题</translation>
    </message>
    <message>
        <source>request refused</source>
        <translation>请求被拒绝</translation>
    </message>
    <message>
        <source>said: {message}{label}</source>
        <translation>返回：{message}{label}</translation>
    </message>
    <message>
        <source>search the web</source>
        <translation>搜索网页</translation>
    </message>
    <message>
        <source>sent a compressed answer that is damaged</source>
        <translation>发送的压缩回答已损坏</translation>
    </message>
    <message>
        <source>sent a file that does not match its checksum, so it was deleted. Try again</source>
        <translation>发送的文件与校验和不符，已将其删除。请重试</translation>
    </message>
    <message>
        <source>sent a flood of lines that hold no answer</source>
        <translation>发送了大量不含回答的行</translation>
    </message>
    <message>
        <source>sent a single event of more than 16 MB</source>
        <translation>发送了超过 16 MB 的单个事件</translation>
    </message>
    <message>
        <source>sent an answer of more than 32 MB</source>
        <translation>发送了超过 32 MB 的回答</translation>
    </message>
    <message>
        <source>sent an empty answer</source>
        <translation>发送了空回答</translation>
    </message>
    <message>
        <source>sent an event of a form that its protocol does not have</source>
        <translation>发送了其协议中不存在的事件格式</translation>
    </message>
    <message>
        <source>sent an event that is not JSON</source>
        <translation>发送了不是 JSON 的事件</translation>
    </message>
    <message>
        <source>sent far more than its output limit allows</source>
        <translation>发送的内容远超其输出上限</translation>
    </message>
    <message>
        <source>sent more than {most_blocks} blocks in one answer</source>
        <translation>在一次回答中发送了超过 {most_blocks} 个内容块</translation>
    </message>
    <message>
        <source>sent nothing for {wait_s} s</source>
        <translation>已有 {wait_s} 秒未发送任何内容</translation>
    </message>
    <message>
        <source>sent only events that its protocol does not have</source>
        <translation>只发送了其协议中不存在的事件</translation>
    </message>
    <message>
        <source>sent something other than the rest of the file. Try again</source>
        <translation>发送的不是文件的剩余部分。请重试</translation>
    </message>
    <message>
        <source>sent something that is not a GGUF model. Check the connection</source>
        <translation>发送的不是 GGUF 模型。请检查网络连接</translation>
    </message>
    <message>
        <source>sent what cannot be used. {error}</source>
        <translation>发送了无法使用的内容。{error}</translation>
    </message>
    <message>
        <source>service error</source>
        <translation>服务错误</translation>
    </message>
    <message>
        <source>service overloaded</source>
        <translation>服务过载</translation>
    </message>
    <message>
        <source>takes a value from a file, which Holdfast does not do.</source>
        <translation>从文件中读取取值，Holdfast 不支持这样做。</translation>
    </message>
    <message>
        <source>the connection was closed</source>
        <translation>连接已关闭</translation>
    </message>
    <message>
        <source>the connection was lost</source>
        <translation>连接已断开</translation>
    </message>
    <message>
        <source>the environment variable {variable}</source>
        <translation>环境变量 {variable}</translation>
    </message>
    <message>
        <source>the event must look like {shape}</source>
        <translation>事件的格式必须形如 {shape}</translation>
    </message>
    <message>
        <source>the file</source>
        <translation>该文件</translation>
    </message>
    <message>
        <source>the lines around it would change their meaning. Edit the file by hand</source>
        <translation>这会改变前后各行的含义。请手动编辑该文件</translation>
    </message>
    <message>
        <source>the name {name} is reserved for a device</source>
        <translation>名称 {name} 是为设备保留的</translation>
    </message>
    <message>
        <source>timed out</source>
        <translation>超时</translation>
    </message>
    <message>
        <source>timed out after {seconds} s</source>
        <translation>在 {seconds} 秒后超时</translation>
    </message>
    <message>
        <source>under {table}</source>
        <translation>写在 {table} 下</translation>
    </message>
    <message>
        <source>uses the {kind} transport. Holdfast speaks stdio, streamable HTTP and SSE.</source>
        <translation>使用 {kind} 传输方式。Holdfast 支持 stdio、streamable HTTP 和 SSE。</translation>
    </message>
    <message>
        <source>uses {found}, which only another program can fill in. Write {example} instead.</source>
        <translation>使用了 {found}，而它只能由另一个程序填入。请改写为 {example}。</translation>
    </message>
    <message>
        <source>uses {package}, whose protocol Holdfast does not speak.</source>
        <translation>使用 {package}，Holdfast 不支持其协议。</translation>
    </message>
    <message>
        <source>was ended by signal {number}</source>
        <translation>已被信号 {number} 终止</translation>
    </message>
    <message>
        <source>was ended by signal {number}.</source>
        <translation>已被信号 {number} 终止。</translation>
    </message>
    <message>
        <source>was not asked, as the request could not be built: {error}</source>
        <translation>未收到请求，因为无法构建该请求：{error}</translation>
    </message>
    <message>
        <source>was stopped {stopped_because}</source>
        <translation>已停止（{stopped_because}）</translation>
    </message>
    <message>
        <source>was stopped.</source>
        <translation>已被停止。</translation>
    </message>
    <message>
        <source>was stopped: it sent more than {size} MB or {most_lines} lines for one request.</source>
        <translation>已被停止：它为一个请求发送了超过 {size} MB 或 {most_lines} 行的内容。</translation>
    </message>
    <message>
        <source>web_search is set for {model}, but needs api = &quot;anthropic-messages&quot;.</source>
        <translation>已为 {model} 设置 web_search，但它需要 api = &quot;anthropic-messages&quot;。</translation>
    </message>
    <message>
        <source>{acts}?</source>
        <translation>{acts}？</translation>
    </message>
    <message>
        <source>{address} is not a web address.</source>
        <translation>{address} 不是网址。</translation>
    </message>
    <message>
        <source>{answered}. Check the token in its settings.</source>
        <translation>{answered}。请检查其设置中的令牌。</translation>
    </message>
    <message>
        <source>{answered}: it has forgotten the session.</source>
        <translation>{answered}：它已丢失该会话。</translation>
    </message>
    <message>
        <source>{answered}: it needs {needed}. Sign in from Settings, or with: holdfast mcp login {name}</source>
        <translation>{answered}：它需要{needed}。请在设置中登录，或运行：holdfast mcp login {name}</translation>
    </message>
    <message>
        <source>{answered}: {said}</source>
        <translation>{answered}：{said}</translation>
    </message>
    <message>
        <source>{changed} has changed since on the same lines, so nothing was done. Restore overwritten files still has its earlier content.</source>
        <translation>{changed} 的相同行此后又有更改，因此未做任何操作。“恢复被覆盖的文件”中仍保留着它之前的内容。</translation>
    </message>
    <message>
        <source>{config_file} would be larger than 1 MB.</source>
        <translation>{config_file} 将超过 1 MB。</translation>
    </message>
    <message>
        <source>{config_file}: cannot be edited: {error}.</source>
        <translation>{config_file}：无法编辑：{error}。</translation>
    </message>
    <message>
        <source>{config_file}: cannot be saved: {why}.</source>
        <translation>{config_file}：无法保存：{why}。</translation>
    </message>
    <message>
        <source>{destination} {what}. {advice}</source>
        <translation>{destination} {what}。{advice}</translation>
    </message>
    <message>
        <source>{ending} Its log ends:
{log}</source>
        <translation>{ending}其日志末尾为：
{log}</translation>
    </message>
    <message>
        <source>{error} These stay changed: {names}.</source>
        <translation>{error} 这些文件仍保持更改后的状态：{names}。</translation>
    </message>
    <message>
        <source>{failed} failed ({kind_in_words}). This turn goes on with {name}.</source>
        <translation>{failed} 失败（{kind_in_words}）。本回合改用 {name} 继续。</translation>
    </message>
    <message>
        <source>{file} has the same name.</source>
        <translation>{file} 与它同名。</translation>
    </message>
    <message>
        <source>{file}: cannot be read: {cause}.</source>
        <translation>{file}：无法读取：{cause}。</translation>
    </message>
    <message>
        <source>{file}: the file is larger than 1 MB. Check that it is the right one.</source>
        <translation>{file}：文件超过 1 MB。请确认文件是否正确。</translation>
    </message>
    <message>
        <source>{file}: the file is not UTF-8. Save it again as UTF-8.</source>
        <translation>{file}：文件不是 UTF-8 编码。请以 UTF-8 重新保存。</translation>
    </message>
    <message>
        <source>{file}: this is not valid TOML: {error}. {advice}</source>
        <translation>{file}：不是有效的 TOML：{error}。{advice}</translation>
    </message>
    <message>
        <source>{file}: {error}</source>
        <translation>{file}：{error}</translation>
    </message>
    <message>
        <source>{file}: {key} {problem}</source>
        <translation>{file}：{key} {problem}</translation>
    </message>
    <message>
        <source>{first}, {next}</source>
        <translation>{first}、{next}</translation>
    </message>
    <message>
        <source>{folder} cannot be listed: {why}.</source>
        <translation>无法列出 {folder}：{why}。</translation>
    </message>
    <message>
        <source>{heading}:</source>
        <translation>{heading}：</translation>
    </message>
    <message>
        <source>{heading}: {message}</source>
        <translation>{heading}：{message}</translation>
    </message>
    <message>
        <source>{hub_path} is one part of several. Download them all, and choose the first file.</source>
        <translation>{hub_path} 只是多个分卷之一。请全部下载，然后选择第一个文件。</translation>
    </message>
    <message>
        <source>{issuer} calls itself {named}, so it is not used.</source>
        <translation>{issuer} 自称为 {named}，因此不会使用它。</translation>
    </message>
    <message>
        <source>{issuer} does not let apps register themselves. {own_client}</source>
        <translation>{issuer} 不允许应用自行注册。{own_client}</translation>
    </message>
    <message>
        <source>{issuer} gave Holdfast no client id. {own_client}</source>
        <translation>{issuer} 没有向 Holdfast 提供客户端 ID。{own_client}</translation>
    </message>
    <message>
        <source>{issuer} names no {name} endpoint.</source>
        <translation>{issuer} 没有提供 {name} 端点。</translation>
    </message>
    <message>
        <source>{issuer} offers no sign-in by code. Use the browser.</source>
        <translation>{issuer} 不支持用代码登录。请使用浏览器。</translation>
    </message>
    <message>
        <source>{key} &quot;{ref}&quot; has no file.{advice} Run `holdfast login local`, or set gguf under [{table}] in {file}.</source>
        <translation>{key} &quot;{ref}&quot; 没有对应的文件。{advice}请运行 `holdfast login local`，或在 {file} 的 [{table}] 下设置 gguf。</translation>
    </message>
    <message>
        <source>{key} &quot;{ref}&quot; must be written PROVIDER/MODEL, such as &quot;{example}&quot;.</source>
        <translation>{key} &quot;{ref}&quot; 必须写成 PROVIDER/MODEL，例如 &quot;{example}&quot;。</translation>
    </message>
    <message>
        <source>{key} &quot;{ref}&quot; names no known provider.{advice} To add one, write [providers.{name}] with a base_url in {file}.</source>
        <translation>{key} &quot;{ref}&quot; 指向未知的服务商。{advice}要添加服务商，请在 {file} 中写上 [providers.{name}] 及其 base_url。</translation>
    </message>
    <message>
        <source>{key} cannot be set: {error}.</source>
        <translation>无法设置 {key}：{error}。</translation>
    </message>
    <message>
        <source>{key} {problem}</source>
        <translation>{key} {problem}</translation>
    </message>
    <message>
        <source>{kind} may have at most {limit} MB.</source>
        <translation>{kind}最大为 {limit} MB。</translation>
    </message>
    <message>
        <source>{message} Check the connection and the issuer&apos;s address.</source>
        <translation>{message}请检查网络连接和 issuer 的地址。</translation>
    </message>
    <message>
        <source>{message} Run: {command}</source>
        <translation>{message}请运行：{command}</translation>
    </message>
    <message>
        <source>{model_name} ended its answer with {raw_reason}, which is not known to mean that the answer is whole. Its text so far is kept. Go on to ask again, or send a new message.</source>
        <translation>{model_name} 以 {raw_reason} 结束了回答，无法确定回答是否完整。已有的文本均已保留。可以继续以再次请求，或发送新消息。</translation>
    </message>
    <message>
        <source>{model_name} ended with no answer, even when asked for one. Go on, or choose another model.</source>
        <translation>{model_name} 没有给出回答，再次请求后仍然如此。请继续，或换一个模型。</translation>
    </message>
    <message>
        <source>{model_name} wrote its tool calls as text {times_in_a_row} times in a row, so none was run. Turn on its server&apos;s tool-call parser for this model, or choose another model.</source>
        <translation>{model_name} 连续 {times_in_a_row} 次把工具调用写成了文本，因此都没有运行。请在其服务器上为此模型开启工具调用解析器，或换一个模型。</translation>
    </message>
    <message>
        <source>{model} cannot use tools: it can talk, but not read or change files.</source>
        <translation>{model} 无法使用工具：它可以对话，但不能读取或修改文件。</translation>
    </message>
    <message>
        <source>{model} has no effort level &quot;{effort}&quot;, so nothing was sent. {choice}, or list its levels as efforts under {table}.</source>
        <translation>{model} 没有思考强度“{effort}”，因此未发送任何内容。{choice}，或在 {table} 下用 efforts 列出它的档位。</translation>
    </message>
    <message>
        <source>{model} is not known to {ability}, so nothing was sent. Choose another model or, if this one can, set {setting} under [{table}].</source>
        <translation>无法确定 {model} 能否{ability}，因此未发送任何内容。请换一个模型；如果它确实可以，请在 [{table}] 下设置 {setting}。</translation>
    </message>
    <message>
        <source>{model} reports reading much less than was sent, so its server may be cutting the conversation. Raise the server&apos;s context length, and set the model&apos;s context_window to match.</source>
        <translation>{model} 报告读取的内容远少于发送的内容，其服务器可能截断了对话。请调大服务器的上下文长度，并相应设置模型的 context_window。</translation>
    </message>
    <message>
        <source>{model} was not made to use tools: it can talk, but may not read or change files.</source>
        <translation>{model} 并非为使用工具而设计：它可以对话，但可能无法读取或修改文件。</translation>
    </message>
    <message>
        <source>{model} writes at most {max_output_tokens} tokens, so nothing was sent. Lower max_output_tokens under {table}, or, if the catalog is wrong, set context_window there too.</source>
        <translation>{model} 最多输出 {max_output_tokens} 个 token，因此未发送任何内容。请调低 {table} 下的 max_output_tokens；如果是模型目录有误，请同时在那里设置 context_window。</translation>
    </message>
    <message>
        <source>{more} more files are not listed.</source>
        <translation>另有 {more} 个文件未列出。</translation>
    </message>
    <message>
        <source>{names} has changed since it was shown. Look at it again.</source>
        <translation>{names} 在显示之后又有更改。请重新查看。</translation>
    </message>
    <message>
        <source>{name} cannot be reached.</source>
        <translation>无法连接 {name}。</translation>
    </message>
    <message>
        <source>{name} could not be started: {error}.</source>
        <translation>无法启动 {name}：{error}。</translation>
    </message>
    <message>
        <source>{name} could not be started: {why}.</source>
        <translation>无法启动 {name}：{why}。</translation>
    </message>
    <message>
        <source>{name} ended with status {returncode}. Run it in a terminal to see why.</source>
        <translation>{name} 以状态 {returncode} 退出。请在终端中运行它以查看原因。</translation>
    </message>
    <message>
        <source>{name} failed with status {status}, and gave no reason.</source>
        <translation>{name} 失败，状态为 {status}，且未说明原因。</translation>
    </message>
    <message>
        <source>{name} is a damaged image: {error}</source>
        <translation>{name} 是已损坏的图片：{error}</translation>
    </message>
    <message>
        <source>{name} is in no format that Holdfast reads.</source>
        <translation>Holdfast 无法读取 {name} 的格式。</translation>
    </message>
    <message>
        <source>{name} is larger than the limit of {limit} megapixels.</source>
        <translation>{name} 超过了 {limit} 百万像素的上限。</translation>
    </message>
    <message>
        <source>{name} is left out: its schema is too large, or not JSON.</source>
        <translation>已略过 {name}：其 schema 过大，或不是 JSON。</translation>
    </message>
    <message>
        <source>{name} is not a remote&apos;s name. Give HOST or USER@HOST.</source>
        <translation>{name} 不是有效的远程名称。请使用 主机 或 用户@主机。</translation>
    </message>
    <message>
        <source>{name} is not connected.</source>
        <translation>{name} 未连接。</translation>
    </message>
    <message>
        <source>{name} is sent instead. Import it there with @ to send both.</source>
        <translation>已改为发送 {name}。要两者都发送，请在其中用 @ 导入此文件。</translation>
    </message>
    <message>
        <source>{name} must print the key alone, as one word of at most 16,000 characters.</source>
        <translation>{name} 只能输出密钥本身，不含空格，最多 16,000 个字符。</translation>
    </message>
    <message>
        <source>{name} took too long, and was stopped.</source>
        <translation>{name} 耗时过长，已被停止。</translation>
    </message>
    <message>
        <source>{name} was not downloaded: Hugging Face {what}.</source>
        <translation>未能下载 {name}：Hugging Face {what}。</translation>
    </message>
    <message>
        <source>{name} {error}.</source>
        <translation>{name} {error}。</translation>
    </message>
    <message>
        <source>{parent} is not a table</source>
        <translation>{parent} 不是表</translation>
    </message>
    <message>
        <source>{path} cannot be opened: {cause}.</source>
        <translation>无法打开 {path}：{cause}。</translation>
    </message>
    <message>
        <source>{path} cannot be read: {cause}.</source>
        <translation>无法读取 {path}：{cause}。</translation>
    </message>
    <message>
        <source>{path} cannot be saved: {cause}.</source>
        <translation>无法保存 {path}：{cause}。</translation>
    </message>
    <message>
        <source>{path} changed in the meantime, so nothing was written. Read it again.</source>
        <translation>{path} 在此期间发生了变化，因此未写入任何内容。请重新读取。</translation>
    </message>
    <message>
        <source>{path} could not be written: {cause}.</source>
        <translation>无法写入 {path}：{cause}。</translation>
    </message>
    <message>
        <source>{path} decides what runs as a hook.</source>
        <translation>{path} 决定哪些命令会作为钩子运行。</translation>
    </message>
    <message>
        <source>{path} has changed in the meantime, so nothing was done.</source>
        <translation>{path} 在此期间发生了变化，因此未做任何操作。</translation>
    </message>
    <message>
        <source>{path} has changed since it was shown, so nothing was done.</source>
        <translation>{path} 在显示之后又有更改，因此未做任何操作。</translation>
    </message>
    <message>
        <source>{path} has no hunk {number}.</source>
        <translation>{path} 没有第 {number} 处更改。</translation>
    </message>
    <message>
        <source>{path} is a folder, not a file.</source>
        <translation>{path} 是文件夹，不是文件。</translation>
    </message>
    <message>
        <source>{path} is a pipe, socket or device, not a file.</source>
        <translation>{path} 是管道、套接字或设备，不是文件。</translation>
    </message>
    <message>
        <source>{path} is a repository of its own, which cannot be saved. Move or delete it first.</source>
        <translation>{path} 是一个独立的仓库，无法保存。请先移走或删除它。</translation>
    </message>
    <message>
        <source>{path} is another program&apos;s database. Move it aside.</source>
        <translation>{path} 是另一个程序的数据库。请将它移走。</translation>
    </message>
    <message>
        <source>{path} is larger than the limit of {limit} MB.</source>
        <translation>{path} 超过了 {limit} MB 的上限。</translation>
    </message>
    <message>
        <source>{path} is not a GGUF model, or is damaged.</source>
        <translation>{path} 不是 GGUF 模型，或已损坏。</translation>
    </message>
    <message>
        <source>{path} is not valid {syntax}: {error}.</source>
        <translation>{path} 不是有效的 {syntax}：{error}。</translation>
    </message>
    <message>
        <source>{path} is on another machine, which a link may not contact.</source>
        <translation>{path} 位于另一台机器上，不能通过链接访问。</translation>
    </message>
    <message>
        <source>{path} is outside the workspace.</source>
        <translation>{path} 在工作区之外。</translation>
    </message>
    <message>
        <source>{path} is part of Holdfast&apos;s own settings and data.</source>
        <translation>{path} 属于 Holdfast 自身的设置和数据。</translation>
    </message>
    <message>
        <source>{path} is part of git&apos;s own data.</source>
        <translation>{path} 属于 git 自身的数据。</translation>
    </message>
    <message>
        <source>{path} is too large to keep a copy of, or cannot be read.</source>
        <translation>{path} 太大而无法保留副本，或无法读取。</translation>
    </message>
    <message>
        <source>{path} may hold secrets.</source>
        <translation>{path} 可能含有机密。</translation>
    </message>
    <message>
        <source>{path} now leads somewhere else, so nothing was done. Try again.</source>
        <translation>{path} 现在指向了别处，因此未做任何操作。请重试。</translation>
    </message>
    <message>
        <source>{path} still has conflict markers. Resolve them, then commit.</source>
        <translation>{path} 中仍有冲突标记。请解决冲突后再提交。</translation>
    </message>
    <message>
        <source>{path} was too large to keep a copy of.</source>
        <translation>{path} 太大，未能保留副本。</translation>
    </message>
    <message>
        <source>{path} was written by a newer version of Holdfast, and has been left as it is. Upgrade Holdfast to open it.</source>
        <translation>{path} 由更新版本的 Holdfast 写入，已保持原样。请升级 Holdfast 后再打开。</translation>
    </message>
    <message>
        <source>{path} was written by a newer version of Holdfast. Upgrade to use it.</source>
        <translation>{path} 由更新版本的 Holdfast 写入。请升级后再使用。</translation>
    </message>
    <message>
        <source>{path} {reason}, so it cannot be reverted here.</source>
        <translation>{path} {reason}，因此无法在这里还原。</translation>
    </message>
    <message>
        <source>{path} {why}</source>
        <translation>{path} {why}</translation>
    </message>
    <message>
        <source>{path}: {cause}.</source>
        <translation>{path}：{cause}。</translation>
    </message>
    <message>
        <source>{problem} An agent needs {smallest_useful_window} or more. {window_advice} Then connect it again, so that Holdfast learns the new size.</source>
        <translation>{problem}智能体至少需要 {smallest_useful_window}。{window_advice}然后重新连接，让 Holdfast 得知新的大小。</translation>
    </message>
    <message>
        <source>{problem} Any hooks in it do not run.</source>
        <translation>{problem}其中的钩子都不会运行。</translation>
    </message>
    <message>
        <source>{problem}. {listing}</source>
        <translation>{problem}。{listing}</translation>
    </message>
    <message>
        <source>{problem}: another Holdfast is opening it. Try again.</source>
        <translation>{problem}：另一个 Holdfast 正在打开它。请重试。</translation>
    </message>
    <message>
        <source>{problem}: {cause}.</source>
        <translation>{problem}：{cause}。</translation>
    </message>
    <message>
        <source>{problem}: {error}.</source>
        <translation>{problem}：{error}。</translation>
    </message>
    <message>
        <source>{program} (process {pid})</source>
        <translation>{program}（进程 {pid}）</translation>
    </message>
    <message>
        <source>{program} could not be started: {why}.</source>
        <translation>无法启动 {program}：{why}。</translation>
    </message>
    <message>
        <source>{program} is running in this worktree. End it first.</source>
        <translation>{program} 正在此工作树中运行。请先结束它。</translation>
    </message>
    <message>
        <source>{ref} cannot both reason and use tools on the Chat protocol, so its reasoning is off. For both, give its provider api = &quot;openai-responses&quot;.</source>
        <translation>{ref} 在 Chat 协议下不能同时推理和使用工具，因此已关闭其推理。要两者兼用，请为其服务商设置 api = &quot;openai-responses&quot;。</translation>
    </message>
    <message>
        <source>{ref} has a window of {subject} tokens, so Holdfast asks for less output.</source>
        <translation>{ref} 的上下文窗口为 {subject} 个 token，因此 Holdfast 会请求更少的输出。</translation>
    </message>
    <message>
        <source>{ref} refused a tool&apos;s schema, so Holdfast now describes every tool more simply.</source>
        <translation>{ref} 拒绝了某个工具的 schema，因此 Holdfast 改用更简单的方式描述所有工具。</translation>
    </message>
    <message>
        <source>{ref} refused an output limit, so Holdfast now sends none.</source>
        <translation>{ref} 拒绝了输出上限，因此 Holdfast 不再发送它。</translation>
    </message>
    <message>
        <source>{ref} refused its earlier reasoning, so Holdfast no longer sends that back.</source>
        <translation>{ref} 拒绝了它之前的推理内容，因此 Holdfast 不再回传这些内容。</translation>
    </message>
    <message>
        <source>{ref} refused so many tools, so Holdfast sends the first {subject}. To choose which MCP tools it gets, switch off some of their servers.</source>
        <translation>{ref} 不接受这么多工具，因此 Holdfast 只发送前 {subject} 个。要选择它能使用哪些 MCP 工具，请关闭其中一些服务器。</translation>
    </message>
    <message>
        <source>{ref} refused the cache markers (&quot;cache_control&quot;), so Holdfast now leaves them out.</source>
        <translation>{ref} 拒绝了缓存标记（&quot;cache_control&quot;），因此 Holdfast 不再发送它们。</translation>
    </message>
    <message>
        <source>{ref} refused the name of the output limit&apos;s field, so Holdfast now uses the other.</source>
        <translation>{ref} 拒绝了输出上限的字段名，因此 Holdfast 改用另一个名称。</translation>
    </message>
    <message>
        <source>{ref} refused the optional field &quot;{subject}&quot;, so Holdfast now leaves it out.</source>
        <translation>{ref} 拒绝了可选字段“{subject}”，因此 Holdfast 不再发送它。</translation>
    </message>
    <message>
        <source>{ref} refused the output limit, so Holdfast now asks for {subject} tokens.</source>
        <translation>{ref} 拒绝了该输出上限，因此 Holdfast 改为请求 {subject} 个 token。</translation>
    </message>
    <message>
        <source>{ref} refused the schema of the tool {tool}, so Holdfast now sends a simpler one.</source>
        <translation>{ref} 拒绝了工具 {tool} 的 schema，因此 Holdfast 改为发送更简单的版本。</translation>
    </message>
    <message>
        <source>{ref} refused the tool {tool}, so Holdfast goes on without it until it changes.</source>
        <translation>{ref} 拒绝了工具 {tool}，因此在它变化之前，Holdfast 不再提供该工具。</translation>
    </message>
    <message>
        <source>{ref} refused to stream, so its answers now arrive all at once.</source>
        <translation>{ref} 拒绝了流式输出，因此它的回答将一次性到达。</translation>
    </message>
    <message>
        <source>{report} It guards this call, so the call is blocked.</source>
        <translation>{report}它为此调用把关，因此该调用被阻止。</translation>
    </message>
    <message>
        <source>{rule_text}, outside the sandbox</source>
        <translation>{rule_text}（在沙箱之外）</translation>
    </message>
    <message>
        <source>{shown_path} has no change here any more.</source>
        <translation>{shown_path} 在这里已没有更改。</translation>
    </message>
    <message>
        <source>{site} could not be reached: {error}.</source>
        <translation>无法访问 {site}：{error}。</translation>
    </message>
    <message>
        <source>{site} did not answer within {wait_s} s.</source>
        <translation>{site} 在 {wait_s} 秒内没有响应。</translation>
    </message>
    <message>
        <source>{site} gave no usable answer (HTTP {status}).</source>
        <translation>{site} 没有给出可用的响应（HTTP {status}）。</translation>
    </message>
    <message>
        <source>{site} refused: {said}.</source>
        <translation>{site} 拒绝了请求：{said}。</translation>
    </message>
    <message>
        <source>{subject} names no server.</source>
        <translation>{subject}中没有任何服务器。</translation>
    </message>
    <message>
        <source>{subject} {error}</source>
        <translation>{subject} {error}</translation>
    </message>
    <message>
        <source>{text}.</source>
        <translation>{text}。</translation>
    </message>
    <message>
        <source>{time} on {date} (UTC{zone})</source>
        <translation>{date} {time}（UTC{zone}）</translation>
    </message>
    <message>
        <source>{title} gives {model} a window of only {window} tokens.</source>
        <translation>{title} 只给 {model} 分配了 {window} 个 token 的上下文窗口。</translation>
    </message>
    <message>
        <source>{title} has not said what window it gives {model}, and its default may be too small.</source>
        <translation>{title} 没有说明给 {model} 分配了多大的上下文窗口，其默认值可能太小。</translation>
    </message>
    <message>
        <source>{visited} redirects to {url}. Fetch that from {site}?</source>
        <translation>{visited} 重定向到 {url}。从 {site} 获取该网页？</translation>
    </message>
    <message>
        <source>“{name}” cannot be a branch&apos;s name. Leave out spaces and the signs ~ ^ : ? * [ \.</source>
        <translation>“{name}”不能用作分支名。请去掉空格和符号 ~ ^ : ? * [ \。</translation>
    </message>
    <message>
        <source>“{title}” is working in this worktree. Stop it first.</source>
        <translation>“{title}”正在此工作树中工作。请先停止它。</translation>
    </message>
</context>
<context>
    <name>ServicePage</name>
    <message>
        <source>Use a server that I run</source>
        <translation>使用自建服务器</translation>
    </message>
    <message>
        <source>Paste an API key</source>
        <translation>粘贴 API 密钥</translation>
    </message>
    <message>
        <source>Other</source>
        <translation>其他</translation>
    </message>
    <message>
        <source>Only if it asks for one</source>
        <translation>仅在服务器要求时填写</translation>
    </message>
    <message>
        <source>Paste it here</source>
        <translation>粘贴到此处</translation>
    </message>
    <message>
        <source>Server</source>
        <translation>服务器</translation>
    </message>
    <message>
        <source>Whose key is it?</source>
        <translation>这是哪家服务的密钥？</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Protocol</source>
        <translation>协议</translation>
    </message>
    <message>
        <source>API key</source>
        <translation>API 密钥</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
</context>
<context>
    <name>SettingsDialog</name>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>General</source>
        <translation>通用</translation>
    </message>
    <message>
        <source>Providers</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Accounts</source>
        <translation>账号</translation>
    </message>
    <message>
        <source>Permissions</source>
        <translation>权限</translation>
    </message>
    <message>
        <source>MCP servers</source>
        <translation>MCP 服务器</translation>
    </message>
    <message>
        <source>Hooks</source>
        <translation>钩子</translation>
    </message>
    <message>
        <source>Import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>Appearance</source>
        <translation>外观</translation>
    </message>
</context>
<context>
    <name>SidePanel</name>
    <message>
        <source>Close the panel</source>
        <translation>关闭面板</translation>
    </message>
</context>
<context>
    <name>Sidebar</name>
    <message>
        <source>New conversation</source>
        <translation>新对话</translation>
    </message>
    <message>
        <source>Open folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Open remote folder…</source>
        <translation>打开远程文件夹…</translation>
    </message>
    <message>
        <source>Search conversations</source>
        <translation>搜索对话</translation>
    </message>
    <message>
        <source>Conversations</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Archived conversations</source>
        <translation>已归档的对话</translation>
    </message>
    <message>
        <source>Archived</source>
        <translation>已归档</translation>
    </message>
    <message>
        <source>Accounts and models</source>
        <translation>账号与模型</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Nothing matches. Esc clears the search.</source>
        <translation>没有匹配项。按 Esc 清除搜索。</translation>
    </message>
    <message>
        <source>Show older</source>
        <translation>显示更早的对话</translation>
    </message>
    <message>
        <source>Nothing is archived. Right-click a conversation to archive it.</source>
        <translation>没有已归档的对话。右键单击对话即可归档。</translation>
    </message>
    <message>
        <source>Conversations appear here once you open a folder.</source>
        <translation>打开文件夹后，对话会显示在这里。</translation>
    </message>
    <message>
        <source>Leave the archive</source>
        <translation>离开归档</translation>
    </message>
    <message>
        <source>{count}y</source>
        <translation>{count} 年前</translation>
    </message>
    <message>
        <source>{count}mo</source>
        <translation>{count} 个月前</translation>
    </message>
    <message>
        <source>{count}d</source>
        <translation>{count} 天前</translation>
    </message>
    <message>
        <source>{count}h</source>
        <translation>{count} 小时前</translation>
    </message>
    <message>
        <source>{count}m</source>
        <translation>{count} 分钟前</translation>
    </message>
    <message>
        <source>now</source>
        <translation>刚刚</translation>
    </message>
</context>
<context>
    <name>SidebarModel</name>
    <message>
        <source>New conversation in {folder}</source>
        <translation>在 {folder} 中新建对话</translation>
    </message>
    <message>
        <source>running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>needs you</source>
        <translation>等待你处理</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>finished</source>
        <translation>已完成</translation>
    </message>
</context>
<context>
    <name>SshDialog</name>
    <message>
        <source>Password, passphrase or code</source>
        <translation>密码、口令或验证码</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>Yes, connect</source>
        <translation>是，连接</translation>
    </message>
</context>
<context>
    <name>Status</name>
    <message>
        <source>Running in another Holdfast process</source>
        <translation>正在另一个 Holdfast 进程中运行</translation>
    </message>
    <message>
        <source>Waiting for you</source>
        <translation>等待你处理</translation>
    </message>
    <message>
        <source>Waiting for network</source>
        <translation>等待网络连接</translation>
    </message>
    <message>
        <source>Compacting the conversation</source>
        <translation>正在压缩对话</translation>
    </message>
    <message>
        <source>Starting MCP servers: {names}</source>
        <translation>正在启动 MCP 服务器：{names}</translation>
    </message>
    <message>
        <source>Preparing {tool} · line {lines}</source>
        <translation>正在准备 {tool} · 第 {lines} 行</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>处理中</translation>
    </message>
    <message>
        <source>{state} · nothing received for {time}</source>
        <translation>{state} · 已有 {time}未收到数据</translation>
    </message>
    <message>
        <source>{share} of context</source>
        <translation>上下文 {share}</translation>
    </message>
    <message>
        <source>{count} in context</source>
        <translation>上下文 {count}</translation>
    </message>
    <message>
        <source>{rate:.0%} cached</source>
        <translation>缓存命中 {rate:.0%}</translation>
    </message>
    <message>
        <source>{count} tokens</source>
        <translation>{count} token</translation>
    </message>
    <message>
        <source>unknown</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>{used} of {window:,}</source>
        <translation>{used} / {window:,}</translation>
    </message>
    <message>
        <source>In context</source>
        <translation>上下文用量</translation>
    </message>
    <message>
        <source>Tokens sent</source>
        <translation>发送的 token</translation>
    </message>
    <message>
        <source>Read from the cache</source>
        <translation>缓存读取</translation>
    </message>
    <message>
        <source>Written to the cache</source>
        <translation>缓存写入</translation>
    </message>
    <message>
        <source>Tokens received</source>
        <translation>接收的 token</translation>
    </message>
    <message>
        <source>Cache hits, last request</source>
        <translation>缓存命中率（上次请求）</translation>
    </message>
    <message>
        <source>Cache hits, overall</source>
        <translation>缓存命中率（总体）</translation>
    </message>
    <message>
        <source>Estimated cost</source>
        <translation>预估费用</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Interrupted</source>
        <translation>已中断</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Stopped at the step limit</source>
        <translation>已达步数上限而停止</translation>
    </message>
    <message>
        <source>Ready</source>
        <translation>就绪</translation>
    </message>
    <message>
        <source>in {time}</source>
        <translation>{time}后重试</translation>
    </message>
    <message>
        <source>trying now</source>
        <translation>正在尝试</translation>
    </message>
    <message>
        <source>Reconnecting {count} · {cause} · {when}</source>
        <translation>重新连接中… {count} · {cause} · {when}</translation>
    </message>
    <message>
        <source>{seconds} s</source>
        <translation>{seconds} 秒</translation>
    </message>
    <message>
        <source>{minutes} min {seconds} s</source>
        <translation>{minutes} 分 {seconds} 秒</translation>
    </message>
</context>
<context>
    <name>StatusBar</name>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Retry now</source>
        <translation>立即重试</translation>
    </message>
    <message>
        <source>Go on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>1 job</source>
        <translation>1 个任务</translation>
    </message>
    <message>
        <source>{count} jobs</source>
        <translation>{count} 个任务</translation>
    </message>
    <message>
        <source>The agent server is not running</source>
        <translation>智能体服务未运行</translation>
    </message>
    <message>
        <source>Restarting the agent server</source>
        <translation>正在重启智能体服务</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>正在启动</translation>
    </message>
    <message>
        <source>Attaching the image…</source>
        <translation>正在添加图片…</translation>
    </message>
</context>
<context>
    <name>SubagentPanel</name>
    <message>
        <source>Subagent</source>
        <translation>子智能体</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
</context>
<context>
    <name>SystemTerminal</name>
    <message>
        <source>There is no folder {folder} on this computer.</source>
        <translation>这台电脑上没有文件夹 {folder}。</translation>
    </message>
    <message>
        <source>No terminal program could be started. Name yours in the variable TERMINAL.</source>
        <translation>无法启动终端程序。请在环境变量 TERMINAL 中指定你的终端。</translation>
    </message>
</context>
<context>
    <name>Themes</name>
    <message>
        <source>Follow the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
</context>
<context>
    <name>ToolsPage</name>
    <message>
        <source>The tools of {name}</source>
        <translation>{name} 的工具</translation>
    </message>
</context>
<context>
    <name>TranscriptView</name>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Left and Right step through rows, code and links. Enter acts.</source>
        <translation>用左右方向键在各行、代码和链接间移动，按 Enter 执行。</translation>
    </message>
    <message>
        <source>Jump to the latest</source>
        <translation>跳到最新内容</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Copy message</source>
        <translation>复制消息</translation>
    </message>
</context>
<context>
    <name>TrustPage</name>
    <message>
        <source>Trust this .mcp.json?</source>
        <translation>信任此 .mcp.json？</translation>
    </message>
    <message>
        <source>These would run with all your rights, and can read your variables: {names}</source>
        <translation>以下服务器将以你的全部权限运行，并可读取你的环境变量：{names}</translation>
    </message>
    <message>
        <source>There is more than fits: scroll to read it all.</source>
        <translation>内容未显示完，请滚动查看全部。</translation>
    </message>
</context>
<context>
    <name>UndoDialog</name>
    <message>
        <source>Undo from here?</source>
        <translation>从此处撤销？</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Edit and resend?</source>
        <translation>编辑并重发？</translation>
    </message>
    <message>
        <source>Undo and edit</source>
        <translation>撤销并编辑</translation>
    </message>
    <message>
        <source>Redo?</source>
        <translation>重做？</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Tick all</source>
        <translation>全选</translation>
    </message>
    <message>
        <source>Files to change</source>
        <translation>将更改的文件</translation>
    </message>
    <message>
        <source>Changed meanwhile by others: {count}</source>
        <translation>同期由其他来源更改：{count}</translation>
    </message>
    <message>
        <source>Files changed by others</source>
        <translation>由其他来源更改的文件</translation>
    </message>
    <message>
        <source>A file with a note is saved first: see “Restore overwritten files”.</source>
        <translation>带说明的文件会先保存，见“恢复被覆盖的文件”。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message numerus="yes">
        <source>This brings back %n prompt(s) and what followed.</source>
        <translation>
            <numerusform>将恢复 %n 条提问及其后的内容。</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>This takes back %n prompt(s) and what followed.</source>
        <translation>
            <numerusform>将撤回 %n 条提问及其后的内容。</numerusform>
        </translation>
    </message>
    <message>
        <source>You can redo it until you send again.</source>
        <translation>再次发送前都可以重做。</translation>
    </message>
    <message>
        <source>No file changes.</source>
        <translation>不涉及文件更改。</translation>
    </message>
    <message>
        <source>restore</source>
        <translation>还原</translation>
    </message>
    <message>
        <source>delete</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>bring back</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Changed while this ran: {command}</source>
        <translation>在此命令运行期间更改：{command}</translation>
    </message>
    <message>
        <source>Others have changed other lines of it. Their changes are kept.</source>
        <translation>其他行已被他人更改，那些更改会保留。</translation>
    </message>
    <message>
        <source>It may be the only copy, moved here by: {command}</source>
        <translation>可能是唯一的副本，由此命令移入：{command}</translation>
    </message>
    <message>
        <source>“{other}” also had a command running during: {command}</source>
        <translation>此命令运行时，“{other}”也在运行命令：{command}</translation>
    </message>
    <message>
        <source>Changed by the conversation “{other}”.</source>
        <translation>由对话“{other}”更改。</translation>
    </message>
    <message>
        <source>It changed while none of this conversation&apos;s commands ran.</source>
        <translation>它更改时，本对话没有命令在运行。</translation>
    </message>
    <message>
        <source>deleted</source>
        <translation>已删除</translation>
    </message>
    <message>
        <source>It has changed since. Ticking it overwrites that change.</source>
        <translation>此后它又被更改过，勾选将覆盖该更改。</translation>
    </message>
    <message>
        <source>leave as it is</source>
        <translation>保持不变</translation>
    </message>
    <message>
        <source>Files to change: {ticked} of {total}</source>
        <translation>将更改的文件：{ticked}/{total}</translation>
    </message>
    <message>
        <source>Untick all</source>
        <translation>全不选</translation>
    </message>
</context>
<context>
    <name>UsageButton</name>
    <message>
        <source>Usage and cost</source>
        <translation>用量与费用</translation>
    </message>
</context>
<context>
    <name>UsageDetails</name>
    <message>
        <source>The last turn&apos;s requests</source>
        <translation>上一回合的请求</translation>
    </message>
</context>
<context>
    <name>Welcome</name>
    <message>
        <source>Open folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Go on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>What shall we do in {folder}?</source>
        <translation>要在 {folder} 中做些什么？</translation>
    </message>
    <message>
        <source>Ask about the code, or describe a change. Enter sends.</source>
        <translation>询问代码，或描述要做的修改。按 Enter 发送。</translation>
    </message>
    <message>
        <source>Open a folder to begin</source>
        <translation>打开文件夹即可开始</translation>
    </message>
    <message>
        <source>Holdfast reads, edits and runs code in the folder that you choose.</source>
        <translation>Holdfast 会在你选择的文件夹中读取、编辑和运行代码。</translation>
    </message>
    <message>
        <source>Go on in {folder}</source>
        <translation>继续使用 {folder}</translation>
    </message>
</context>
<context>
    <name>Workbench</name>
    <message>
        <source>The agent server is not answering, so the end of a turn may be unsaved.</source>
        <translation>智能体服务没有响应，某一轮的结尾可能尚未保存。</translation>
    </message>
    <message>
        <source>What you have typed and not sent cannot be saved. Check that the disk has space.</source>
        <translation>你已输入但未发送的内容无法保存。请检查磁盘是否还有空间。</translation>
    </message>
</context>
<context>
    <name>WorktreeDialog</name>
    <message>
        <source>Worktrees</source>
        <translation>工作树</translation>
    </message>
    <message>
        <source>Removing one saves all of its files first, ignored ones too. You can restore it at any time.</source>
        <translation>移除前会先保存其中的全部文件，包括被忽略的文件。你可以随时恢复。</translation>
    </message>
    <message>
        <source>There are none. A new conversation can start in one, from the top of the window.</source>
        <translation>还没有工作树。可在窗口顶部让新对话在工作树中开始。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>removed</source>
        <translation>已移除</translation>
    </message>
    <message>
        <source>Restore</source>
        <translation>恢复</translation>
    </message>
</context>
<context>
    <name>WorktreeOffer</name>
    <message>
        <source>This conversation&apos;s worktree was removed.</source>
        <translation>此对话的工作树已被移除。</translation>
    </message>
    <message>
        <source>Restore it</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>This starts in a new worktree, from the last commit.</source>
        <translation>将从最近的提交起，在新工作树中开始。</translation>
    </message>
    <message>
        <source>Work in the folder</source>
        <translation>在原文件夹中工作</translation>
    </message>
    <message>
        <source>Another conversation is working in this folder.</source>
        <translation>另一个对话正在此文件夹中工作。</translation>
    </message>
    <message>
        <source>Use a worktree</source>
        <translation>使用工作树</translation>
    </message>
</context>
<context>
    <name>_DeleteDialog</name>
    <message>
        <source>Delete these copies?</source>
        <translation>删除这些副本？</translation>
    </message>
    <message>
        <source>They may be the only ones. This cannot be taken back.</source>
        <translation>它们可能是仅存的副本。此操作无法撤销。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
</context>
<context>
    <name>_ModelPainter</name>
    <message>
        <source>no tools</source>
        <translation>不支持工具</translation>
    </message>
    <message>
        <source>{thousands:,}K context</source>
        <translation>{thousands:,}K 上下文</translation>
    </message>
</context>
</TS>
